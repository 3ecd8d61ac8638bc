import * as assert from "uvu/assert";
import { run } from "../../../lib/index.ts";
import { RemoteInterpreter } from "../../../lib/snippets/python/remote-interpreter.ts";
import { rowsOf } from "../../../lib/tables/row-reader.ts";
import { expression, failure, onCpython, onPyodide, statements, tableFrom } from "./harness.ts";

const { test } = onPyodide("looking ahead");
const COUNT = 40;
const numbers = Array.from({ length: COUNT }, (_, n) => n);

function mapping(column: string, initialization = "") {
  const operators = {
    numbers: { type: "range", count: COUNT },
    start: { type: "loopStart", input: "numbers", initialization: `i = 0\n${initialization}` },
    body: { type: "map", input: "start", columns: { m: column } },
    end: { type: "loopEnd", input: "body" },
  };
  return { operators };
}

test("an iteration takes one trip", async ({ python }) => {
  await python.close();
  const { prototype } = RemoteInterpreter;
  const call = Reflect.get(prototype, "call");
  let trips = 0;
  prototype.call = function (request) {
    trips++;
    return call.call(this, request);
  };
  const { outputs } = await run(mapping("row.n * 2 + i")).finally(() => (prototype.call = call));
  assert.equal(
    rowsOf(outputs["end"]!.batches),
    numbers.map((n) => ({ n, m: 3 * n })),
  );
  assert.ok(trips < COUNT + 25, `${trips} trips`);
});

test("a failure comes from its own operator and iteration", async ({ python }) => {
  await python.close();
  const { operator, iterations } = await failure(() => run(mapping("1 / (30 - row.n)")));
  assert.equal([operator, iterations], ["body", [{ loop: "start", iteration: 30 }]]);
});

test("what is asked in between is heeded, and nothing that leaves a trace runs early", async ({ python }) => {
  const loop = await python.enter(
    "from collections import defaultdict\ni, k, met = 0, 1, defaultdict(int)",
    tableFrom(numbers.map((n) => ({ n }))),
  );
  const [output, update] = [expression("table.iloc[i]"), statements("i += 1")];
  const [scaled, noted] = ["row.n * k", "met[row.n]"].map((source) => expression(source, "columns.m", false));
  await python.host.compile([output, update, scaled!, noted!]);
  const iterate = async (column, between = () => {}) => {
    const [batch] = await loop.output(output);
    between();
    const [cells] = await python.host.map([column], batch!, [{ namespace: loop }]);
    await loop.advance({ update, condition: undefined, result: undefined });
    return cells!.values[0];
  };
  for (let n = 0; n < 10; n++) assert.is(await iterate(scaled), n);
  assert.is(await iterate(scaled, () => loop.assign({ k: 2 })), 20);
  loop.assign({ i: 0 });
  for (let n = 0; n < 12; n++) await iterate(noted);
  assert.equal([...((await loop.read()).met as Map<number, number>).keys()], numbers.slice(0, 12));
});

test("a step is never called ahead, even under the name of a pure function", async ({ python }) => {
  await python.close();
  const setup = "from dalsegno import step\n@step\ndef abs(n): return n";
  const { steps } = await run({ setup, ...mapping("abs(row.n)") });
  assert.is(steps["abs"]!.made, COUNT);
});

/** With a script in between, each answer that comes early is dropped. */
async function afterScript(column: string, initialization: string) {
  const { operators } = mapping(column, initialization);
  const between = { type: "script", input: "start", code: "output = table" };
  const { outputs } = await run({
    operators: { ...operators, between, body: { ...operators.body, input: "between" } },
  });
  return [...outputs["end"]!.getChild("m")!];
}

const COUNTER = "class Counter:\n  n = -1\n  def __radd__(self, _):\n    self.n += 1\n    return self.n";

for (const [column, initialization] of [
  ["i if 2 in d[i] else -1", `d = [map(int, '123') for _ in range(${COUNT})]`],
  ["0 + d['k']", `${COUNTER}\nd = {'k': Counter()}`],
] as const)
  test(`${column} leaves no trace in what a list or a dict holds`, async ({ python }) => {
    await python.close();
    assert.equal(await afterScript(column, initialization), numbers);
  });

test.run();

const { test: withPandas } = onCpython("looking ahead");

withPandas("an output leaves no trace in a DataFrame's cell", async ({ python }) => {
  const loop = await python.enter(`import pandas\n${COUNTER}\nd = pandas.DataFrame([[Counter()]])`);
  const [output, update] = [expression("{'m': 0 + d.iloc[0, 0]}"), statements("k = 0")];
  await python.host.compile([output, update]);
  for (const m of numbers) {
    assert.equal(rowsOf(await loop.output(output)), [{ m }]);
    await loop.advance({ update, condition: undefined, result: undefined });
    loop.assign({ k: m });
  }
});

withPandas.run();
