import { test } from "uvu";
import * as assert from "uvu/assert";
import { run } from "../../../lib/index.ts";
import { js, rejection, report } from "../../support/report.ts";

const apply = (operator, count = 1) =>
  js({ numbers: { type: "range", count }, out: { input: "numbers", ...operator } });
const describe = ({ attempt, signal }) => `${attempt} ${signal.aborted}`;

test("attempt and signal can be read however a snippet reaches its scope", async () => {
  const columns = { a: "`${attempt} ${signal.aborted}`", b: describe, c: (scope) => describe(scope) };
  const { outputs } = await report(apply({ type: "map", columns }));
  assert.equal(outputs.out, [{ n: 0, a: "1 false", b: "1 false", c: "1 false" }]);
});

test("a spread scope does not hold them, and a variable of the same name wins", async () => {
  const { outputs, loops } = await report(
    js({
      numbers: { type: "range", count: 1 },
      start: {
        type: "loopStart",
        input: "numbers",
        initialization: (scope) => ({ ...scope, i: 0, attempt: 7 }),
      },
      body: {
        type: "map",
        input: "start",
        columns: { a: "attempt", b: ({ attempt }, context) => attempt + context.attempt },
      },
      end: { type: "loopEnd", input: "body" },
    }),
  );
  assert.equal(outputs.end, [{ n: 0, a: 7, b: 8 }]);
  assert.equal(loops.start.variables, { i: 1, attempt: 7 });
});

test("a failure says which row, in small and large batches and in async snippets", async () => {
  const failing = [
    ["row.n === 3 && null.x", 5, 3],
    ["row.n === 4500 && null.x", 5000, 4500],
    ["(await row.n) === 2 && null.x", 5, 2],
  ] as const;
  for (const [where, count, row] of failing) {
    const error = await rejection(run(apply({ type: "filter", where }, count)), "RunError", "TypeError");
    assert.is(error.row, row);
  }
});

test("they are given whatever a snippet asks about them", async () => {
  const columns = {
    a: ({ signal }) => (signal ? "yes" : "no"),
    b: ({ attempt = 0 }) => attempt,
    c: "typeof signal",
  };
  const { outputs } = await report(apply({ type: "map", columns, timeout: "1m" }));
  assert.equal(outputs.out, [{ n: 0, a: "yes", b: 1, c: "object" }]);
});

test("every snippet has a context of four names, which text knows as dalsegno", async () => {
  const seen = new Set<string>();
  const note = (value) => (_, context) => (seen.add(Object.keys(context).join()), value);
  const names = "Object.keys(dalsegno).join()";
  const { outputs, loops } = await report(
    js({
      numbers: { type: "range", count: 1 },
      start: { type: "loopStart", input: "numbers", initialization: note({}), output: note({ n: 1 }) },
      kept: { type: "filter", input: "start", where: note(true) },
      made: { type: "script", input: "kept", code: note({ n: 2 }) },
      text: { type: "script", input: "made", code: `output = { a: ${names} }` },
      more: { type: "map", input: "text", columns: { b: names, c: note(3) } },
      end: { type: "loopEnd", input: "more", update: `u = ${names}`, condition: note(false) },
    }),
  );
  const expected = "call,ask,signal,attempt";
  assert.equal([...seen], [expected]);
  assert.equal(outputs.end, [{ a: expected, b: expected, c: 3 }]);
  assert.equal(loops.start.variables, { u: expected });
});

for (const [title, each, name] of [
  ["row", { row: "item" }, "item"],
  ["key", { group: ["n"] }, "key"],
] as const) {
  test(`a failed attempt's change to the ${title} does not reach the retry`, async () => {
    const code = `${name}.n += 10; if (attempt < 3) throw new Error("again"); output = ${name}`;
    const { outputs } = await report(
      js({
        numbers: { type: "range", count: 2 },
        start: { type: "loopStart", input: "numbers", each },
        body: { type: "script", input: "start", code, retry: { attempts: 3, delay: 0 } },
        end: { type: "loopEnd", input: "body" },
      }),
    );
    assert.equal(outputs.end, [{ n: 10 }, { n: 11 }]);
  });
}

test.run();
