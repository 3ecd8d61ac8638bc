import { test } from "uvu";
import * as assert from "uvu/assert";
import { convertColumn } from "../../../lib/tables/casting/convert-column.ts";
import type { TypeName } from "../../../lib/tables/casting/type-names.ts";
import { cellsOf } from "../../../lib/tables/cell-reader.ts";
import { columnOf } from "../../../lib/tables/column-of.ts";
import { typeKey } from "../../../lib/tables/column-types.ts";
import { toJson } from "../../../lib/tables/to-json.ts";

const casts: [from: unknown[], to: TypeName, type: string, cells: unknown[]][] = [
  [["7", "-1.9", null], "integer", "Int32", [7, -1, null]],
  [[2 ** 40 + 0.5, 1], "integer", "Int64", [2 ** 40, 1]],
  [["1.50", "-.5", "2e2"], "decimal", "Decimal128(38, 2)", ["1.50", "-0.50", "200.00"]],
  [[0.1, 1e-7], "decimal", "Decimal128(38, 7)", ["0.1000000", "0.0000001"]],
  [["2026-03-04", "1969-12-31 23:59"], "date", "Date32<DAY>", ["2026-03-04", "1969-12-31"]],
  [[new Date("2026-03-04T05:06:07Z")], "date", "Date32<DAY>", ["2026-03-04"]],
  [[1, null], "float", "Float64", [1, null]],
];
for (const [from, to, type, cells] of casts) {
  test(`${JSON.stringify(from)} becomes ${to}`, () => {
    const column = convertColumn(columnOf(from), to);
    assert.equal([typeKey(column.type), toJson(cellsOf(column))], [type, cells]);
  });
}

test("a value without such a form is refused", () => {
  assert.throws(() => convertColumn(columnOf([NaN]), "decimal"), /cannot become decimal/);
  assert.throws(() => convertColumn(columnOf(["03/04/2026"]), "date"), /set "dates"/);
});

test.run();
