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
        columns: { a: "attempt", names: (scope) => Object.keys(scope).join() },
      },
      end: { type: "loopEnd", input: "body" },
    }),
  );
  assert.equal(outputs.end, [{ n: 0, a: 7, names: "i,attempt,row" }]);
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

const countingLazily = [
  ["javascript", ({ i, attempt = 0 }) => ({ i: i + 1, attempt: attempt + 1 }), "attempt"],
  ["javascript", "i++; attempt = typeof attempt === 'undefined' ? 1 : attempt + 1", "attempt"],
  ["javascript", "i++; signal = typeof signal === 'undefined' ? 1 : signal + 1", "signal"],
  ["python", "i += 1\ntry: attempt += 1\nexcept NameError: attempt = 1", "attempt"],
] as const;
for (const [index, [language, update, name]] of countingLazily.entries()) {
  test(`a loop's own ${name} is unset until it sets it (${index})`, async () => {
    const operators = {
      numbers: { type: "range", count: 2 },
      start: { type: "loopStart", input: "numbers" },
      end: { type: "loopEnd", input: "start", update },
    };
    assert.is((await report({ language, operators })).loops.start.variables[name], 2);
  });
}

const probes = [
  ["javascript", "attempt", ({ attempt = 0 }) => ({ v: attempt })],
  ["javascript", "attempt", (scope) => ({ v: scope.attempt ?? 0 })],
  ["javascript", "attempt", (scope) => ({ v: "attempt" in scope ? 7 : 0 })],
  ["javascript", "signal", ({ signal }) => ({ v: signal ? 7 : 0 })],
  ["javascript", "signal", ({ signal }) => ({ v: signal === undefined ? 0 : 7 })],
  ["javascript", "signal", "output = { v: typeof signal === 'undefined' ? 0 : signal }"],
  ["javascript", "attempt", "attempt = attempt ?? 0; output = { v: attempt }"],
  ["python", "attempt", "try: v = attempt\nexcept NameError: v = 0\noutput = {'v': v}"],
  ["python", "attempt", "try: v = attempt\nexcept: v = 0\noutput = {'v': v}"],
  ["python", "attempt", { v: "globals().get('attempt', 0)" }],
] as const;
for (const [index, [language, name, code]] of probes.entries()) {
  test(`a body that asks whether ${name} is set means the loop's own (${index})`, async () => {
    const body = typeof code === "object" ? { type: "map", columns: code } : { type: "script", code };
    const operators = {
      numbers: { type: "range", count: 2 },
      start: { type: "loopStart", input: "numbers" },
      body: { ...body, input: "start" },
      end: { type: "loopEnd", input: "body", update: `i += 1; ${name} = 7` },
    };
    assert.equal([...(await run({ language, operators })).outputs.end.getChild("v")].map(Number), [0, 7]);
  });
}

test("a loop's output that asks whether signal is set means its own too", async () => {
  const operators = {
    numbers: { type: "range", count: 2 },
    start: { type: "loopStart", input: "numbers", output: "({ v: typeof signal })" },
    end: { type: "loopEnd", input: "start", update: "i += 1; signal = 7" },
  };
  assert.equal((await report(js(operators))).outputs.end, [{ v: "undefined" }, { v: "number" }]);
});

test("asking about one leaves the other, and a careful use of signal is no such question", async () => {
  const columns = {
    a: ({ attempt, signal = "none" }) => `${attempt} ${signal}`,
    b: ({ attempt, signal }) => `${attempt} ${signal && signal.aborted}`,
  };
  const { outputs } = await report(apply({ type: "map", columns }));
  assert.equal(outputs.out, [{ n: 0, a: "1 none", b: "1 false" }]);
});

test("a global of the same name wins", async () => {
  Object.assign(globalThis, { signal: "mine" });
  try {
    const { outputs } = await report(apply({ type: "map", columns: { a: "signal" } }));
    assert.equal(outputs.out, [{ n: 0, a: "mine" }]);
  } finally {
    Reflect.deleteProperty(globalThis, "signal");
  }
});

test.run();
