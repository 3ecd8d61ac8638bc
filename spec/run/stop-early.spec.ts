import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { run } from "../../lib/index.ts";
import { js, rejection, report } from "../support/report.ts";
import { temporaryFolder } from "../support/temporary-folder.ts";

const endless = { type: "range", count: 1e12 };
const numbers = (rows) => rows.map(({ n }) => n);

for (const mode of ["materialized", "pipelined"]) {
  test(`a source stops when every limit after it is full, ${mode}`, async () => {
    let calls = 0;
    const { outputs, operators } = await report(
      js({
        endless,
        first: { type: "limit", input: "endless", count: 3 },
        rare: { type: "filter", input: "endless", where: ({ row }) => ++calls && row.n % 50_000 === 1 },
        half: { type: "map", input: "rare", columns: { n: "(row.n - 1) / 2" } },
        later: { type: "limit", input: "half", count: 2, offset: 1 },
        none: { type: "limit", input: "half", count: 0 },
      }),
      { mode },
    );
    assert.equal([outputs.first, outputs.later, outputs.none].map(numbers), [
      [0, 1, 2],
      [25_000, 50_000],
      [],
    ]);
    assert.is(calls, 2 * 65_536);
    assert.equal(new Set(Object.values(operators).map(({ runs }) => runs)), new Set([1]));
  });

  test(`it goes on for a write, or for an output, ${mode}`, async () => {
    const directory = temporaryFolder();
    const many = { type: "range", count: 70_000 };
    const first = { type: "limit", input: "all", count: 3 };
    await run(js({ many, all: { type: "write", input: "many", path: "all.csv" }, first }), {
      mode,
      directory,
    });
    assert.match(readFileSync(join(directory, "all.csv"), "utf8"), /69999\s*$/);
    const listed = js(
      { many, all: { type: "distinct", input: "many" }, first },
      { outputs: ["all", "first"] },
    );
    assert.is((await run(listed, { mode })).outputs.all.numRows, 70_000);
  });

  test(`a failure on the way names its own operator and row, ${mode}`, async () => {
    const where = ({ row }) => row.n === 66_000 && row.no.such;
    const workflow = js({
      endless,
      f: { type: "filter", input: "endless", where },
      l: { type: "limit", input: "f", count: 1 },
    });
    await rejection(run(workflow, { mode }), "RunError", 'operator "f"', "row 66000");
  });
}

test("the caller's rows are pulled only as far as they are needed, and then closed", async () => {
  let [pulled, closed] = [0, false];
  async function* rows() {
    try {
      for (;;) yield { n: pulled++ };
    } finally {
      closed = true;
    }
  }
  const workflow = js({ given: { type: "input" }, first: { type: "limit", input: "given", count: 3 } });
  assert.equal(numbers((await report(workflow, { inputs: { given: rows() } })).outputs.first), [0, 1, 2]);
  assert.equal([pulled, closed], [16, true]);
});

test.run();
