import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { readTrace } from "../../../lib/inspector/trace/read-trace.ts";
import { record } from "../../../lib/inspector/trace/record.ts";
import { traceFile } from "../../../lib/inspector/trace/trace-file.ts";
import { concurrent } from "../workflows.ts";
import { temporaryFolder } from "../../support/temporary-folder.ts";

const folder = temporaryFolder();
const [plain, zipped] = [join(folder, "new/run.trace"), join(folder, "run.trace.gz")];
const written: unknown[] = [];
let lines: string[];

test.before(async () => {
  const files = [plain, zipped].map((path) => traceFile(path, "a title"));
  await record((each) => {
    written.push(JSON.parse(JSON.stringify(each)));
    for (const file of files) file.write(each);
  }, concurrent).result;
  for (const file of files) file.close();
  lines = readFileSync(plain, "utf8").split("\n");
});

async function read(content: string | Uint8Array) {
  const path = join(folder, "given");
  const records: unknown[] = [];
  writeFileSync(path, content);
  return { ...(await readTrace(path, (each) => void records.push(each))), records };
}

async function refusal(reading: Promise<unknown>): Promise<string> {
  const error = await reading.then(
    () => assert.unreachable("it was read"),
    (thrown) => thrown,
  );
  assert.is(error.name, "TraceError");
  return error.message;
}

test("what was written is read back, gzipped or not", async () => {
  for (const path of [plain, zipped]) {
    assert.equal(await read(readFileSync(path)), { title: "a title", truncated: false, records: written });
  }
  assert.ok(readFileSync(zipped).length < readFileSync(plain).length / 5);
});

test("a byte order mark, CRLF, blank lines and a missing last line break change nothing", async () => {
  const content = `\ufeff${lines.join("\r\n\r\n").trimEnd()}`;
  assert.equal(await read(content), { title: "a title", truncated: false, records: written });
});

test("a file cut anywhere opens as far as it goes, and says so", async () => {
  for (const path of [plain, zipped]) {
    const bytes = readFileSync(path);
    for (const share of [0.3, 0.55, 0.9]) {
      const { truncated, records } = await read(bytes.subarray(0, Math.floor(bytes.length * share)));
      assert.is(truncated, true);
      assert.ok(records.length > 10);
      assert.equal(records, written.slice(0, records.length));
    }
  }
  assert.is((await read(`${lines.slice(0, 50).join("\n")}\n`)).truncated, true);
});

test("a newer version is refused, with what to do", async () => {
  const message = await refusal(read(lines.with(0, '{"format":"dalsegno-trace","version":2}').join("\n")));
  assert.match(message, "it is of version 2, and this dalsegno reads version 1; upgrade");
});

test("damage is refused by its line", async () => {
  const at = lines.findIndex((line) => line.includes('"number":20,'));
  const changed = (line: string) => refusal(read(lines.with(at, line).join("\n")));
  assert.match(await changed(lines[at].slice(0, 30)), `line ${at + 1} is damaged: it is not JSON`);
  assert.match(await changed(lines[at].replace('"number":20', '"number":"x"')), `"number" cannot be "x"`);
  assert.match(await changed(lines[at].replace(/"from":"[^"]*",/, "")), `"from" is missing`);
  assert.match(
    await changed(lines[at].replace(/"to":"[^"]*"/, '"to":"nobody"')),
    'there is no actor "nobody"',
  );
  assert.match(await changed(""), "message 20 is due, but this is message 21");
  assert.match(
    await refusal(read(`${lines.join("\n")}${lines[at]}\n`)),
    "a record follows the end of the run",
  );
  const bytes = readFileSync(zipped);
  assert.match(await refusal(read(bytes.fill(255, 900, 950))), /damaged/);
});

test("what is no trace is refused by its cause", async () => {
  assert.match(await refusal(read('{\n  "operators": {}\n}')), "it is not a trace; record one with");
  assert.match(await refusal(read("")), "it is empty");
  assert.match(await refusal(read(Buffer.from(`\ufeff${lines[0]}`, "utf16le"))), "it is UTF-16");
  assert.match(await refusal(readTrace(join(folder, "absent"), () => {})), "there is no such file");
  assert.match(await refusal(readTrace(folder, () => {})), "it is a folder");
});

test("a trace replaces an earlier trace, but no other file", () => {
  const workflow = join(folder, "workflow.json");
  writeFileSync(workflow, "{}");
  assert.throws(() => traceFile(workflow, ""), /the file exists, and is not a trace/);
  assert.is(readFileSync(workflow, "utf8"), "{}");
  for (const name of ["again", "again.gz"]) {
    traceFile(join(folder, name), "first").close();
    traceFile(join(folder, name), "second").close();
  }
  assert.is(
    readFileSync(join(folder, "again"), "utf8"),
    '{"format":"dalsegno-trace","version":1,"title":"second"}\n',
  );
});

if (existsSync("/dev/full"))
  test("a full disk is reported on closing, not thrown into the run", () => {
    const file = traceFile("/dev/full", "");
    file.write({ type: "status", status: "running" });
    assert.throws(file.close, /Cannot write the trace \/dev\/full: ENOSPC/);
  });

test.run();
