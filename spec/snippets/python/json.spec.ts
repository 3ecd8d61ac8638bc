import * as assert from "uvu/assert";
import { run } from "../../../lib/index.ts";
import { textsOf } from "../../../lib/tables/cell-reader.ts";
import { jsonColumnOfTexts } from "../../../lib/tables/json-column.ts";
import { tableOf } from "../../../lib/tables/table-of.ts";
import { batchFromColumns } from "../../../lib/tables/with-columns.ts";
import { onBoth } from "./harness.ts";

const TEXTS = ["1", "1.0", '"1"', null, '{"a":[2.0,true],"b":null}', "9007199254740993"];

function tableWith(texts: (string | null)[]) {
  return tableOf([batchFromColumns(["cell"], [jsonColumnOfTexts(texts)], texts.length)]);
}

for (const { test, options } of onBoth("json")) {
  test("cells are read as they are spelled", async ({ python }) => {
    const expected = ["1", "1.0", "'1'", "None", "{'a': [2.0, True], 'b': None}", "9007199254740993"];
    assert.equal(await python.cells("repr(row.cell)", tableWith(TEXTS)), expected);
  });

  test("they come back so, few or many", async ({ python }) => {
    for (const texts of [TEXTS, Array.from({ length: 70 }, (_, n) => `${n}.0`)]) {
      const table = tableWith(texts);
      assert.equal(textsOf(await python.column("row.cell", table)), texts);
      for (const output of ["table", "table.to_dict('records')"]) {
        const [batch] = (await python.script(`output = ${output}`, table)).batches;
        assert.equal(textsOf(batch!.data.children[0]!), texts);
      }
    }
  });

  test("a grid that Python makes, and a parameter, keep their integers and floats", async ({ python }) => {
    await python.close();
    const code = "output = [{'given': {'share': 1.0}}, {'given': {'share': 1, 'kind': 'a'}}]";
    const operators = {
      one: { type: "range", count: 1 },
      grid: { type: "script", input: "one", code },
      start: { type: "loopStart", input: "grid", each: { row: "p" } },
      fit: { type: "script", input: "start", code: "output = {'seen': repr({**fixed, **p.given})}" },
      end: { type: "loopEnd", input: "fit" },
    };
    const parameters = { fixed: { type: "json", default: { depth: [1, 0.5] } } };
    const { outputs } = await run({ parameters, operators }, { python: options });
    assert.equal(
      [...outputs["end"]!.getChild("seen")!],
      ["{'depth': [1, 0.5], 'share': 1.0}", "{'depth': [1, 0.5], 'share': 1, 'kind': 'a'}"],
    );
  });

  test.run();
}
