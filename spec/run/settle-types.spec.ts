import { test } from "uvu";
import * as assert from "uvu/assert";
import { defineOperator, run } from "../../lib/index.ts";
import { rejection, report } from "../support/report.ts";

const asText = { type: "cast", input: "turning", columns: { x: "text" } };
const turning = defineOperator({
  type: "turning",
  ports: {},
  open: () => ({
    *finish() {
      yield { x: 1 };
      yield { x: 0.5 };
    },
  }),
});

for (const mode of ["materialized", "pipelined"]) {
  test(`Python and cast see floats in a column that turns to floats only later, ${mode}`, async () => {
    const operators = {
      n: { type: "range", count: 65_537 },
      turning: { type: "map", input: "n", columns: { x: ({ row }) => (row.n < 65_536 ? 1 : 0.5) } },
      few: { type: "filter", input: "turning", where: ({ row }) => row.n % 65_536 === 0 },
      python: { type: "map", input: "few", columns: { x: "repr(row.x)" }, workers: 2 },
      text: { ...asText, input: "few" },
    };
    const { python, text } = (await report({ operators }, { mode })).outputs;
    assert.equal(
      [...python, ...text].map(({ x }) => x),
      ["1.0", "0.5", "1.0", "0.5"],
    );
  });

  test(`cast sees json in a column that turns to json only later, ${mode}`, async () => {
    const operators = {
      n: { type: "range", count: 65_537 },
      turning: { type: "map", input: "n", columns: { x: ({ row }) => (row.n < 65_536 ? "1" : { a: 1 }) } },
      few: { type: "filter", input: "turning", where: ({ row }) => row.n % 65_536 === 0 },
      json: { type: "cast", input: "few", columns: { x: "json" } },
    };
    const { json } = (await report({ operators }, { mode })).outputs;
    assert.equal(
      json.map(({ x }) => x),
      ["1", { a: 1 }],
    );
  });
}

test("a stream that cannot be waited for fails when it turns, and names the column", async () => {
  const running = run({ operators: { turning: { type: turning }, asText } });
  await rejection(running, "RunError", 'Column "x" turns to floats', "materialized");
});

test("operators that cannot tell go on", async () => {
  const asFloat = { ...asText, columns: { x: "float" } };
  const other = { type: "map", input: "turning", columns: { y: "1" } };
  assert.equal(
    (await run({ operators: { turning: { type: turning }, asFloat, other } })).outputs.other.numRows,
    2,
  );
});

test.run();
