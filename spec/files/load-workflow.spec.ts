import { truncateSync } from "node:fs";
import { join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { loadWorkflow } from "../../lib/files/load-workflow.ts";
import { limits } from "../../lib/validation/limits.ts";
import { WorkflowError } from "../../lib/validation/workflow-error.ts";
import { temporaryFolder } from "../support/temporary-folder.ts";
import { rejects } from "./files.ts";

const load = (content: string | Uint8Array) =>
  loadWorkflow(join(temporaryFolder({ "w.json": content }), "w.json"));

test("a workflow loads however it was saved, and tells its folder", async () => {
  const text = '{\r\n"text": "é"\r\n}\r\n';
  for (const content of [text, `\ufeff${text}`, Buffer.from(`\ufeff${text}`, "utf16le")]) {
    const directory = temporaryFolder({ "w.json": content });
    assert.equal(await loadWorkflow(join(directory, "w.json")), { workflow: { text: "é" }, directory });
  }
  await rejects(load(Buffer.from(text, "latin1")), /line 2: it is not valid utf-8. Save it as UTF-8/);
});

test("large integers stay exact, and __proto__ is an ordinary key", async () => {
  const { workflow } = await load('{"__proto__": [9007199254740993, 9007199254740991, 1e20]}');
  assert.equal(Object.entries(workflow as object), [
    ["__proto__", [9007199254740993n, 9007199254740991, 1e20]],
  ]);
});

test("a fault is a refusal that gives its line and column", async () => {
  await rejects(load('{\r\n  "a": 1\r\n  "b": 2\r\n}'), /w\.json", line 3, column 3: expected "," or "}"/);
  await rejects(load('{"operators": {\n "a": {},\n "a": {}}}'), /line 3, column 2: the key "a" is repeated/);
  await rejects(load('{"code": "x\ny"}'), /line 1, column 10: .*Write a line break as \\n/);
  await rejects(load("{} {}"), /expected the end of the file/);
  assert.instance(await load("{").catch((error: unknown) => error), WorkflowError);
});

test("a missing, empty or oversized file and a folder are refused", async () => {
  const folder = temporaryFolder({ "big.json": "" });
  truncateSync(join(folder, "big.json"), limits.workflowFileBytes + 1);
  await rejects(loadWorkflow(join(folder, "big.json")), /limit of 64 MiB/);
  await rejects(loadWorkflow(join(folder, "none.json")), /no such file/);
  await rejects(loadWorkflow(folder), /it is a folder/);
  await rejects(load(" \n"), /it is empty/);
});

test("a whole float in the rows of values is noted as a float", async () => {
  const folder = temporaryFolder({
    "w.json": '{"operators": {"v": {"type": "values", "rows": [{"a": 1.0, "b": 1}]}}}',
  });
  const { workflow } = await loadWorkflow(join(folder, "w.json"));
  assert.equal(workflow, { operators: { v: { type: "values", rows: [{ a: 1, b: 1 }], floats: [["a"]] } } });
  const mixed = await load(
    '{"operators":{"v":{"type":"values","rows":[{"a":1,"b":1.0},{"a":1.0,"b":2},{"a":"sqrt"}]}}}',
  );
  assert.equal((mixed.workflow as { operators: { v: { floats: unknown } } }).operators.v.floats, [
    ["b"],
    [1, "a"],
  ]);
});

test.run();
