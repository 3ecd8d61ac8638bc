import { test } from "uvu";
import * as assert from "uvu/assert";
import { Day, range, run, values } from "../../lib/index.ts";
import { aggregate } from "../../lib/operators/aggregate.ts";
import { distinct } from "../../lib/operators/distinct.ts";
import { textsOf } from "../../lib/tables/cell-reader.ts";
import { same } from "../tables/arbitraries.ts";
import { batchesOf, drive } from "./relational.ts";

const REPLIES = [{ answer: 4 }, { answer: "four" }, { answer: 5, why: [null] }, "sorry", {}];
const rowsOf = (cells) => cells.map((x) => ({ x }));
const cellsOf = async (flow) => (await flow.run()).rows.map((row) => row.x);

async function textsIn(properties) {
  const { outputs } = await run({ operators: { grid: { type: "values", ...properties } } });
  return textsOf(outputs.grid!.batches[0]!.data.children[0]!);
}

test("iterations may give any shapes", async () => {
  for (const concurrency of [1, 3]) {
    const body = (one) => one.map({ x: ({ row }) => REPLIES[row.n] });
    same(await cellsOf(range(REPLIES.length).loop({ each: { rows: 1 }, concurrency, body })), REPLIES);
  }
});

test("a number beside text or objects fails, in one batch as in iterations of any order", async () => {
  const mixes = [
    [1, "a", {}],
    [{}, 1, "a"],
    [{}, [], 1],
  ];
  for (const cells of mixes) {
    const body = (rows) => rows.map({ x: ({ row }) => cells[row.n] });
    for (const flow of [body(range(3)), range(3).loop({ each: { rows: 1 }, body })])
      assert.match(await cellsOf(flow).catch(String), /cannot share a column|in earlier rows/);
  }
});

test("a list of messages reaches the next operator as it was made", async () => {
  const messages = [
    { role: "user", content: "hi" },
    { role: "assistant", tool_call: { name: "search" } },
  ];
  const flow = range(1)
    .map({ messages: () => messages })
    .map({ x: ({ row }) => JSON.stringify(row.messages) });
  same(await cellsOf(flow), [JSON.stringify(messages)]);
});

test("a column of values is json if it mixes kinds or is typed so, and keeps 1 apart from 1.0", async () => {
  same(await textsIn({ rows: rowsOf(["scale", 0.1, null]) }), ['"scale"', "0.1", null]);
  same(await textsIn({ rows: rowsOf([1, 0.5]), types: { x: "json" } }), ["1", "0.5"]);
  const floats = [
    [1, "x"],
    [2, "x", 1],
  ];
  same(await textsIn({ rows: rowsOf([1, 1, [2, 2]]), floats }), ["1", "1.0", "[2,2.0]"]);
});

test("values takes the other types too, and names what does not fit", async () => {
  const grid = (cells, types?) =>
    run({ operators: { grid: { type: "values", rows: rowsOf(cells), types } } });
  const failure = (cells, types?) => grid(cells, types).then(String, (error) => error.message);
  same((await grid(["1970-01-01", null], { x: "date" })).outputs.grid!.toArray(), rowsOf([new Day(0), null]));
  assert.match(await failure([1], { x: "text" }), 'Column "x": expected text');
  assert.match(await failure([1], { y: "json" }), 'no row has the column "y"');
  assert.match(await failure(["a", NaN]), "json cannot hold a number (NaN)");
});

test("keys are equal by value, also where a column turns to json on the way", () => {
  const cells = ["a", { k: 1, j: null }, { k: 1 }, { j: null, k: 1 }, "a", [1], "[1]", { k: 1 }];
  for (const sizes of [[], [1, 1, 1, 1, 1, 1, 1], [1, 4, 1, 1]]) {
    const batches = batchesOf(rowsOf(cells), sizes);
    same(drive(distinct, {}, batches).toArray(), rowsOf(["a", { k: 1, j: null }, { k: 1 }, [1], "[1]"]));
    const counted = drive(aggregate, { by: "x", columns: { n: ["count"] } }, batches);
    same([...counted.getChild("n")!], [2, 2, 2, 1, 1]);
  }
});

test("a json key joins with a plain one", async () => {
  same(await cellsOf(values(rowsOf(["a", 1, "1"])).join(values(rowsOf([1, 2])), { on: "x" })), [1]);
});

test("what needs an order or a sum says that json has none", async () => {
  const error = await cellsOf(values(rowsOf(REPLIES)).sort("x")).catch((thrown) => thrown);
  assert.match(error.message, 'Column "x": json values have no order');
  for (const sizes of [[], [1]]) {
    const batches = batchesOf(rowsOf([{ a: 1 }, { b: 1 }]), sizes);
    assert.throws(
      () => drive(aggregate, { columns: { m: ["max", "x"] } }, batches),
      /"x": json values have no/,
    );
  }
  const batches = batchesOf(rowsOf([[], {}]));
  assert.throws(() => drive(aggregate, { columns: { s: ["sum", "x"] } }, batches), /needs numbers.* json/);
});

test("cast reads text as JSON, and converts a json cell as its value", async () => {
  const cast = (cells, x) => cellsOf(values(rowsOf(cells)).cast({ x }));
  same(await cast(['{"a":1}', "2", "null"], "json"), [{ a: 1 }, 2, null]);
  same(await cast(["scale", 0.1, { a: [1] }], "text"), ["scale", "0.1", '{"a":[1]}']);
  same(await cast([1, "2"], "integer"), [1, 2]);
  assert.match(await cast(["scale"], "json").catch(String), "not valid JSON");
  assert.match(await cast([new Day(0)], "json").catch(String), "json cannot hold a date");
});

test("flatten spreads json as it does structs and lists", async () => {
  const { rows } = await values(rowsOf([{ a: 1 }, { b: ["c"] }, 2]))
    .flatten()
    .run();
  same(rows, [
    { x: null, "x.a": 1, "x.b1": null },
    { x: null, "x.a": null, "x.b1": "c" },
    { x: 2, "x.a": null, "x.b1": null },
  ]);
});

test("a result's JSON holds the values, not their text", async () => {
  const result = await run({ operators: { replies: { type: "values", rows: rowsOf(REPLIES) } } });
  same(JSON.parse(JSON.stringify(result)).outputs.replies, rowsOf(REPLIES));
});

test.run();
