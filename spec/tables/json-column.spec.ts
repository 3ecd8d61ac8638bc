import * as arrow from "apache-arrow";
import * as fc from "fast-check";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { batchFromRows } from "../../lib/tables/batch-from-rows.ts";
import { cellsOf, textsOf } from "../../lib/tables/cell-reader.ts";
import { ColumnError } from "../../lib/tables/column-error.ts";
import { ColumnMatcher } from "../../lib/tables/column-matcher.ts";
import { columnOf } from "../../lib/tables/column-of.ts";
import { isJson, JSON_TYPE, listOf, structOf, typeKey } from "../../lib/tables/column-types.ts";
import { concatBatches } from "../../lib/tables/concat-batches.ts";
import { jsonColumn, jsonColumnOfTexts } from "../../lib/tables/json-column.ts";
import { readIpc } from "../../lib/tables/read-ipc.ts";
import { rowsOf } from "../../lib/tables/row-reader.ts";
import { sliceBatch } from "../../lib/tables/slice-batch.ts";
import { take } from "../../lib/tables/take.ts";
import { toBatches } from "../../lib/tables/to-batches.ts";
import { Day, Decimal } from "../../lib/tables/value.ts";
import { batchFromColumns } from "../../lib/tables/with-columns.ts";
import { check, cut, same, sizes } from "./arbitraries.ts";

const LEAVES = [
  null,
  true,
  0,
  -0,
  1,
  0.5,
  2 ** 40,
  1e20,
  2n ** 60n + 1n,
  "",
  "null",
  'é"\\',
  "12345678901234567890",
];
/** Few keys and little depth, so that shapes often agree, or nearly. */
const { nested, value } = fc.letrec((tie) => ({
  value: fc.oneof({ maxDepth: 2 }, fc.constantFrom(...LEAVES), tie("nested")),
  nested: fc.oneof(
    fc.array(tie("value"), { maxLength: 2 }),
    fc
      .array(fc.tuple(fc.constantFrom("a", "b", "7", "__proto__"), tie("value")), { maxLength: 2 })
      .map((entries) => Object.fromEntries(entries)),
  ),
}));

const batchOf = (cells) => batchFromRows(cells.map((x) => ({ x })));
const spelt = (cells) => JSON.stringify(cells, (_, part) => (typeof part === "bigint" ? `${part}n` : part));

test("a json column gives back its values, whatever they are", () => {
  check(fc.property(fc.array(value), (cells) => same(cellsOf(jsonColumn(cells)), cells)));
});

test("lists and objects come back with their own keys in their own order, in one type however they are batched", () => {
  const cells = fc.array(fc.option(nested), { minLength: 1, maxLength: 4 });
  check(
    fc.property(cells, fc.array(fc.nat(2), { maxLength: 3 }), (given, lengths) => {
      const whole = batchOf(given).data.children[0]!;
      const batches = cut(given, lengths).filter((run) => run.length > 0);
      // As in a document, some are copied together before the rest come.
      const joined = batches.map(batchOf).reduce((a, b) => concatBatches([a, b])).data.children[0]!;
      for (const column of [whole, joined]) {
        same(cellsOf(column), given);
        assert.is(spelt(cellsOf(column)), spelt(given));
      }
      assert.is(typeKey(joined.type), typeKey(whole.type));
      if (isJson(whole.type)) same(textsOf(joined), textsOf(whole));
    }),
    1500,
  );
});

test("values give one type or fail, however they are batched and in whichever order", () => {
  const outcome = (runs, hint) => {
    try {
      const batches = runs.map((run) => batchFromColumns(["x"], [columnOf(run, hint)], run.length));
      const [column] = batches.reduce((a, b) => concatBatches([a, b])).data.children;
      same(cellsOf(column), runs.flat());
      return typeKey(column!.type);
    } catch (error) {
      if (error instanceof ColumnError) return "fails";
      throw error;
    }
  };
  const kinds = [null, 1, NaN, "a", [1], { a: 1 }, { b: 1 }, { a: new Day(0) }];
  for (const hint of [undefined, JSON_TYPE]) {
    for (const [a, b, c] of kinds.flatMap((a) => kinds.flatMap((b) => kinds.map((c) => [a, b, c])))) {
      const whole = outcome([[c, a, b]], hint);
      assert.is(outcome([[a], [b], [c]], hint), whole, spelt([a, b, c]));
      assert.is(outcome([[a], [b, c]], hint), whole, spelt([a, b, c]));
    }
  }
  assert.is(outcome([["a"], [{ a: 1 }], [[1]]], undefined), typeKey(JSON_TYPE));
  assert.throws(() => batchOf(["a", { a: 1 }, 1]), /"x": text \("a"\) and a number \(1\) cannot share/);
});

test("json survives slicing, taking, joining and IPC, also inside lists and structs", () => {
  const type = structOf(["items"], [listOf(JSON_TYPE)]);
  check(
    fc.property(fc.array(value, { minLength: 1 }), sizes, (cells, [start = 0]) => {
      const inner = cells.map((cell) => ({ items: [cell, 1] }));
      const batch = batchFromColumns(["x", "y"], [jsonColumn(cells), columnOf(inner, type)], cells.length);
      const parts = [sliceBatch(batch, 0, start), sliceBatch(batch, start, cells.length), take(batch, [0])];
      const bytes = arrow.tableToIPC(new arrow.Table(concatBatches(parts)));
      const rows = cells.map((x, i) => ({ x, y: inner[i] }));
      for (const batches of [readIpc(bytes), toBatches(arrow.tableFromIPC(bytes))]) {
        same(rowsOf(batches), [...rows, rows[0]]);
        assert.is(batches[0]!.schema.fields[0]!.metadata.get("ARROW:extension:name"), "arrow.json");
      }
    }),
    40,
  );
});

test("another program's json may be large text", () => {
  const { data } = arrow.vectorFromArray(['{"a": 1.0}', null], new arrow.LargeUtf8());
  const field = new arrow.Field("x", data[0]!.type, true, new Map([["ARROW:extension:name", "arrow.json"]]));
  const rows = arrow.makeData({ type: new arrow.Struct([field]), length: 2, children: [data[0]!] });
  const [batch] = toBatches(new arrow.RecordBatch(new arrow.Schema([field]), rows));
  same(rowsOf([batch!]), [{ x: { a: 1 } }, { x: null }]);
  same(textsOf(batch!.data.children[0]!), ['{"a": 1.0}', null]);
  assert.is(jsonColumnOfTexts([" null"]).nullCount, 1);
});

test("what JSON lacks is refused by name, in one batch as in two", () => {
  const lacking = [
    new Date(0),
    new Day(0),
    NaN,
    -Infinity,
    new Uint8Array(1),
    new Decimal(1n, 1),
    new Map([[1, 2]]),
  ];
  for (const part of lacking) {
    const cells = [{ a: [part] }, { b: 1 }];
    assert.throws(() => batchOf(cells), /Column "x": .*json cannot hold .* at \["a"\]\[0\]/);
    for (const order of [cells, cells.toReversed(), [{ c: 1 }, ...cells.toReversed()]])
      assert.throws(
        () => concatBatches(order.map((cell) => batchOf([cell]))),
        /Column "x" .*json cannot hold/,
      );
  }
  const cycle: unknown[] = [];
  cycle.push(cycle);
  assert.throws(() => jsonColumn([cycle]), /contains itself/);
});

test("objects that json cannot hold may still differ in the order of their keys", () => {
  const cells = [
    { a: new Day(0), b: 1 },
    { b: 2, a: new Day(0) },
  ];
  for (const batch of [batchOf(cells), concatBatches(cells.map((cell) => batchOf([cell])))])
    same(cellsOf(batch.data.children[0]!), cells);
});

test("a matcher that refuses one of several batches is left as it was", () => {
  const matcher = new ColumnMatcher("strict");
  matcher.add(batchOf([1]));
  assert.throws(() => matcher.addAll([batchOf([2n ** 60n]), batchOf(["a"])]), /integers .* text/);
  assert.is(typeKey(matcher.schema!.fields[0]!.type), "Int32");
  // A float would have rounded the refused integer.
  matcher.addAll([batchOf([0.5]), batchOf([2])]);
  assert.is(typeKey(matcher.schema!.fields[0]!.type), "Float64");
});

test.run();
