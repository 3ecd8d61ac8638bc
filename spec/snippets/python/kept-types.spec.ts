import * as arrow from "apache-arrow";
import * as assert from "uvu/assert";
import { run, start } from "../../../lib/index.ts";
import { restoreVariables, saveVariables } from "../../../lib/snippets/javascript/saved-variables.ts";
import { withTypes } from "../../../lib/snippets/variable-types.ts";
import { columnOf } from "../../../lib/tables/column-of.ts";
import { FLOAT64, INT32, mapOf, TEXT, typeKey } from "../../../lib/tables/column-types.ts";
import { rowsOf } from "../../../lib/tables/row-reader.ts";
import { tableOf } from "../../../lib/tables/table-of.ts";
import { batchFromColumns } from "../../../lib/tables/with-columns.ts";
import { onBoth, THREE } from "./harness.ts";

const columns = {
  counts: columnOf([{ a: 1 }, { b: 2 }], mapOf(TEXT, INT32)),
  clock: columnOf([1, 2], new arrow.TimeMicrosecond()),
  wait: columnOf([3, null], new arrow.DurationSecond()),
};
const table = tableOf([batchFromColumns(Object.keys(columns), Object.values(columns), 2)]);

/** How Python spells these variables after they were edited. */
async function edited(initialization, values, python) {
  const operators = {
    one: { type: "range", count: 1 },
    start: { type: "loopStart", input: "one", each: { times: 2 }, initialization },
    body: { type: "map", input: "start", columns: { text: `repr([${Object.keys(values).join()}])` } },
    end: { type: "loopEnd", input: "body" },
  };
  const execution = start({ operators }, { python, paused: true });
  await execution.step();
  await execution.setVariables("start", values);
  execution.resume();
  return rowsOf((await execution.result).outputs["end"]!.batches)[1]!["text"];
}

for (const { test, options } of onBoth("types that values do not show")) {
  test("a whole float stays one as a group's key and as a parameter", async ({ python }) => {
    await python.close();
    for (const own of [{}, { initialization: "pass" }]) {
      const operators = {
        grid: {
          type: "values",
          rows: [
            { share: 0.5, trees: 2 },
            { share: 1, trees: 2 },
          ],
        },
        start: { type: "loopStart", input: "grid", each: { group: ["share", "trees"] }, ...own },
        body: { type: "script", input: "start", code: "output = {'text': f'{key} {rate}'}" },
        end: { type: "loopEnd", input: "body" },
      };
      const parameters = { rate: { type: "float", default: 2 } };
      const { outputs } = await run({ parameters, operators }, { python: options });
      assert.equal(rowsOf(outputs["end"]!.batches)[1], { text: "{'share': 1.0, 'trees': 2} 2.0" });
    }
  });

  test("an edit keeps the types that JavaScript does not tell apart", async ({ python }) => {
    await python.close();
    const values = { rate: 2, count: 2.5, pair: [3, 4], weights: [1, 2], by: { 1: 5 }, seen: [7], cost: 0.1 };
    assert.is(
      await edited(
        "from decimal import Decimal\nrate = 0.5; count = 1; pair = (1, 2.0); weights = [0.5]; by = {1: 0.5}; seen = {1}; cost = Decimal(1)",
        values,
        options,
      ),
      "[2.0, 2.5, (3, 4.0), [1.0, 2.0], {1: 5.0}, {7}, Decimal('0.1')]",
    );
  });

  test("a key's floats survive a store and a thread", async ({ python }) => {
    const values = restoreVariables(saveVariables({ key: withTypes({ share: 1 }, { share: FLOAT64 }) }));
    assert.is((await python.cells("repr(key['share'])", THREE, [{ values }]))[0], "1.0");
  });

  test("a copied map, time or duration column keeps its type, in either language", async ({ python }) => {
    for (const [name, { type }] of Object.entries(columns)) {
      for (const source of [`row.${name}`, `row['${name}'] if row.wait else None`])
        assert.is(typeKey((await python.column(source, table)).type), typeKey(type), source);
      const copy = { type: "map", input: "given", language: "javascript", columns: { copy: `row.${name}` } };
      const { outputs } = await run({ operators: { given: { type: "values", rows: table }, copy } });
      assert.is(typeKey(outputs["copy"]!.getChild("copy")!.type), typeKey(type));
    }
    assert.is(typeKey((await python.column("row.clock + 1", table)).type), typeKey(INT32));
  });

  test.run();
}
