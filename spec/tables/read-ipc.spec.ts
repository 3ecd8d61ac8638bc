import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { tableToIPC } from "apache-arrow";
import { suite } from "uvu";
import * as assert from "uvu/assert";
import { run } from "../../lib/index.ts";
import { nameOfType, typeNamed } from "../../lib/snippets/python/type-names.ts";
import { readIpc, readIpcSchema } from "../../lib/tables/read-ipc.ts";
import { temporaryFolder } from "../support/temporary-folder.ts";

const test = suite("empty names in IPC");
const rows = [{ "": { "": 1 }, null: 2 }];
const table = async () => (await run({ operators: { rows: { type: "values", rows } } })).outputs["rows"]!;

test("a column and a field without a name keep it, in batches, in a schema and on the way to Python", async () => {
  const bytes = tableToIPC(await table());
  for (const { fields } of [readIpc(bytes)[0]!.schema, readIpcSchema(bytes)]) {
    assert.equal([fields[0]!.name, fields[0]!.type.children[0].name, fields[1]!.name], ["", "", "null"]);
    assert.is(typeNamed(nameOfType(fields[0]!.type)).children[0]!.name, "");
  }
});

test("they keep it when read from an Arrow file or stream", async () => {
  const path = join(temporaryFolder({}), "rows.arrow");
  for (const format of ["file", "stream"] as const) {
    writeFileSync(path, tableToIPC(await table(), format));
    const result = await run({ operators: { rows: { type: "read", path } } });
    assert.equal(JSON.parse(JSON.stringify(result)).outputs.rows, rows);
  }
});

test.run();
