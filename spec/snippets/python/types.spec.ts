import * as arrow from "apache-arrow";
import * as assert from "uvu/assert";
import { Connection } from "../../../lib/snippets/python/connection.ts";
import { InterpreterHost } from "../../../lib/snippets/python/interpreter-host.ts";
import { CpythonChild } from "../../../lib/snippets/python/node/cpython-child.ts";
import { Pool } from "../../../lib/snippets/python/pool.ts";
import { Session } from "../../../lib/snippets/python/session.ts";
import { cellsOf } from "../../../lib/tables/cell-reader.ts";
import { columnOf } from "../../../lib/tables/column-of.ts";
import { decimalOf, FLOAT64, INT64, listOf, structOf, typeKey } from "../../../lib/tables/column-types.ts";
import { tableOf } from "../../../lib/tables/table-of.ts";
import { Day, Decimal, Timestamp } from "../../../lib/tables/value.ts";
import { batchFromColumns } from "../../../lib/tables/with-columns.ts";
import { expression, failure, onBoth, onCpython, Python, tableFrom } from "./harness.ts";

const instant = 1_700_000_000_123_456_789n;
const COLUMNS: Record<string, [cells: unknown[], type?: arrow.DataType]> = {
  int8: [[1, -128, 127], new arrow.Int8()],
  int32: [[2 ** 31 - 1, 0, -1]],
  small64: [[1, 2, 3], INT64],
  int64: [[2n ** 63n - 1n, -(2n ** 53n) - 1n, null]],
  uint64: [[2n ** 64n - 1n, 0, 1]],
  whole: [[1, 2, 1e20], FLOAT64],
  odd: [[NaN, -0, Infinity]],
  gaps: [[NaN, null, 0.1]],
  float32: [[0.5, 1, null], new arrow.Float32()],
  flag: [[true, null, false]],
  text: [["é😀\n\0", null, ""]],
  words: [["é😀", "", "z"]],
  ascii: [["a", "", "bc"]],
  binary: [[new Uint8Array([0, 255]), new Uint8Array(), null]],
  day: [[new Day(-86_400_000), null, new Day(0)]],
  nanoseconds: [[new Timestamp(instant, null), new Timestamp(-1n, null), null]],
  zoned: [[new Timestamp(instant, "Europe/Paris"), null, new Timestamp(0n, "Europe/Paris")]],
  offset: [[new Timestamp(1000n, "-03:30"), new Timestamp(0n, "-03:30"), null]],
  seconds: [[new Timestamp(10n ** 19n, "UTC"), null, null], new arrow.TimestampSecond("UTC")],
  duration: [[5, null, -5], new arrow.DurationMillisecond()],
  decimal: [[new Decimal(-5n, 2), new Decimal(10n ** 19n + 1n, 2), null], decimalOf(25, 2)],
  list: [[[1, null], [], null], listOf(FLOAT64)],
  struct: [[{ a: 1, b: [2n ** 60n] }, null, { a: 2, b: [] }], structOf(["a", "b"], [FLOAT64, listOf(INT64)])],
  nothing: [[null, null, null], new arrow.Utf8()],
};

/** Three rows, or enough to travel as buffers, from the middle of a longer table. */
function sample(repeats: number): arrow.Table {
  const columns = Object.values(COLUMNS).map(([cells, type]) =>
    columnOf(
      Array.from({ length: 3 * repeats + 3 }, (_, i) => cells[i % 3]),
      type,
    ),
  );
  return tableOf([batchFromColumns(Object.keys(COLUMNS), columns, 3 * repeats + 3)]).slice(3);
}

function spell(value: unknown): string {
  if (value instanceof Timestamp) return `${value.nanoseconds} ${value.zone}`;
  if (Object.is(value, -0)) return "-0";
  if (typeof value !== "object" || value === null) return `${typeof value} ${String(value)}`;
  if (value instanceof Date || value instanceof Decimal) return value.toJSON();
  return `{${Object.entries(value)
    .map(([key, item]) => `${key}: ${spell(item)}`)
    .join()}}`;
}

function spellTable({ schema, batches }: arrow.Table): string {
  const cells = (c: number) => batches.flatMap((batch) => cellsOf(batch.data.children[c]!));
  return schema.fields.map(({ name, type }, c) => `${name} ${typeKey(type)} ${spell(cells(c))}`).join("\n");
}

async function checkTrips(python: Python): Promise<void> {
  for (const table of [sample(1), sample(30)]) {
    for (const source of ["table", "table.iloc[list(range(len(table)))]", "[r for _, r in table.iterrows()]"])
      assert.snapshot(spellTable(await python.output(source, table)), spellTable(table), source);
  }
  const table = sample(1);
  for (const i of [0, 1, 2]) {
    for (const source of [`table.iloc[${i}]`, `table.iloc[${i}].to_dict()`])
      assert.snapshot(
        spellTable(await python.output(source, table)),
        spellTable(table.slice(i, i + 1)),
        source,
      );
  }
}

for (const { test } of onBoth("types")) {
  test("rows come out of a loop with their own types and values", ({ python }) => checkTrips(python));

  test("a table kept in a variable is exact after the host has dropped it", async ({ python }) => {
    const table = sample(1);
    const first = await python.enter("kept = table", table);
    const second = await python.enter("copy = kept", table.slice(0, 1), [{ namespace: first }]);
    first.release();
    const output = tableOf(await second.output(expression("copy")));
    assert.snapshot(spellTable(output), spellTable(table));
  });

  test("map hands every cell back unchanged", async ({ python }) => {
    for (const table of [sample(1), sample(30)]) {
      for (const [c, name] of Object.keys(COLUMNS).entries()) {
        const wanted = cellsOf(table.batches[0]!.data.children[c]!);
        assert.is(spell(await python.cells(`row['${name}']`, table)), spell(wanted), name);
      }
    }
  });

  test("cells are Python's own types, in their own time zone", async ({ python }) => {
    const kinds = "[type(v).__name__ for v in (row.whole, row.list[0], row.int64, row.day, row.decimal)]";
    for (const table of [sample(1), sample(30)]) {
      const first = async (source: string) =>
        (await python.cells(`${source} if row.int8 == 1 else None`, table))[0];
      assert.equal(await first(kinds), ["float", "float", "int", "date", "Decimal"]);
      assert.equal(await first("[row.zoned.hour, row.offset.hour, row.zoned.nanosecond]"), [23, 20, 789]);
    }
  });

  test("a float stays a float, and integers take 32 bits where they fit", async ({ python }) => {
    const expected = {
      "1.0": "Float64",
      "[1.0]": "List<Float64>",
      "{'a': 2.0, 'b': 2}": 'Struct<"a": Float64, "b": Int32>',
      "row.int32": "Int32",
      "row.int32 + 1": "Int64",
    };
    for (const table of [sample(1), sample(30)]) {
      for (const [source, type] of Object.entries(expected))
        assert.is(typeKey((await python.column(source, table)).type), type, source);
    }
    assert.is(typeKey((await python.output("{'whole': 1}", sample(1))).schema.fields[0]!.type), "Int32");
  });

  test("what no column can keep is an error that names the column", async ({ python }) => {
    const sources = ["{'bad': {1}}", "{'bad': object()}", "{'bad': 10 ** 100}", "[{'bad': 1}, {'bad': 'x'}]"];
    for (const source of [...sources, "[{'bad': 2 ** 60 + 1}, {'bad': 1.0}]", "{'bad': '\\ud800'}"]) {
      const error = await failure(() => python.output(source));
      assert.match(`${error.name} ${error.message}`, /^SnippetError [Cc]olumn .bad./, source);
    }
    const far = tableFrom([{ far: new Day(86_400_000 * 4e6) }]);
    assert.match((await failure(() => python.cells("row.far", far))).message, "column 'far'");
  });

  test("changing a list cell leaves the table alone", async ({ python }) => {
    const table = tableFrom([{ tags: ["a"] }]);
    const source = "table.iloc[0]['tags'].append('b')\noutput = {'count': len(table.iloc[0]['tags'])}";
    const [first, second] = [await python.script(source, table), await python.script(source, table)];
    assert.equal(second.get(0), first.get(0));
  });

  test.run();
}

const { test, options } = onCpython("types without pyarrow");

// This is how pandas is fed on Pyodide, whose wheel of it is not on npm.
test("DataFrames keep types and values without Arrow IPC", async () => {
  const child = Object.assign(new CpythonChild(options.executable!, []), { arrow: false });
  const connection = new Connection(new Pool(), { key: "", start: () => child }, () => {});
  const python = new Python();
  python.host = new InterpreterHost(new Session(connection, ["enter", null, false]));
  await python.enter("import dalsegno.results as r\nr.Reply.arrow = property(lambda _: False)");
  await checkTrips(python);
  await child.stop();
});

test.run();
