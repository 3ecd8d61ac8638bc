import { chmodSync, existsSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { History } from "../../../lib/inspector/history/history.ts";
import { readTrace } from "../../../lib/inspector/trace/read-trace.ts";
import { record } from "../../../lib/inspector/trace/record.ts";
import { traceFile } from "../../../lib/inspector/trace/trace-file.ts";
import { concurrent, counting } from "../workflows.ts";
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
  const records: Record<string, unknown>[] = [];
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

test("a new trace is for its owner alone", () => {
  assert.equal(
    [plain, zipped].map((path) => statSync(path).mode & 0o777),
    [0o600, 0o600],
  );
});

test("a trace in place of an older one, or of an empty file, is for its owner alone", async () => {
  for (const content of [lines.join("\n"), ""]) {
    const path = join(folder, "shared.trace");
    writeFileSync(path, content);
    chmodSync(path, 0o644);
    const file = traceFile(path, "a title");
    await record(file.write, concurrent).result;
    file.close();
    assert.is(statSync(path).mode & 0o777, 0o600);
  }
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
  const message = await refusal(read(lines.with(0, '{"format":"dalsegno-trace","version":4}').join("\n")));
  assert.match(message, "it is of version 4, and this dalsegno reads up to version 3; upgrade");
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
  assert.match(await changed(""), /message 20 (is due, but this is message 21|has not been sent)/);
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

test("a trace replaces no file that is not a trace", () => {
  const workflow = join(folder, "workflow.json");
  writeFileSync(workflow, "{}");
  assert.throws(() => traceFile(workflow, ""), /the file exists, and is not a trace/);
  assert.is(readFileSync(workflow, "utf8"), "{}");
});

for (const name of ["again", "again.gz"]) {
  test(`an earlier trace is replaced only by a run that enters a region: ${name}`, async () => {
    const path = join(folder, name);
    const recordAs = async (title: string, workflow) => {
      const file = traceFile(path, title);
      await record(file.write, workflow).result.catch(() => {});
      return [file.close(), (await readTrace(path, () => {})).title];
    };
    assert.equal(await recordAs("first", counting(1)), [true, "first"]);
    assert.equal(await recordAs("refused", counting(1, "1 +")), [false, "first"]);
    assert.equal(await recordAs("second", counting(1)), [true, "second"]);
  });

  test(`all before a call is in the file when the call begins: ${name}`, async () => {
    const path = join(folder, `calls-${name}`);
    const file = traceFile(path, "");
    const copies: Buffer[] = [];
    const workflow = counting(30);
    Object.assign(workflow.operators.start, { output: () => (copies.push(readFileSync(path)), []) });
    await record(file.write, workflow).result;
    file.close();
    for (const iteration of [0, 1, 17, 29]) {
      const { records } = await read(copies[iteration]);
      assert.equal(records.at(-1), { type: "called", actor: "worker:start", path: [iteration] });
      assert.equal(records.findLast(({ type }) => type === "phase")?.path, [iteration]);
    }
  });

  test(`a trace stays within its limit, with its start, its end and a summary of the rest: ${name}`, async () => {
    const path = join(folder, `limited-${name}`);
    const file = traceFile(path, "", 1);
    const [whole, kept] = [new History(1e9), new History(1e9)];
    const textOf = () =>
      name.endsWith(".gz") ? gunzipSync(readFileSync(path), { finishFlush: 2 }) : readFileSync(path);
    let largest = 0;
    await record((each) => {
      file.write(each);
      whole.add(JSON.parse(JSON.stringify(each)));
      if (each.type === "message" && each.number % 200 === 0) largest = Math.max(largest, textOf().length);
    }, counting(500)).result;
    file.close();
    assert.ok(largest > 0.9e6 && largest <= 1e6, String(largest));
    assert.is((await readTrace(path, (each) => kept.add(each))).truncated, false);
    assert.equal(JSON.parse(JSON.stringify(kept.summary)), JSON.parse(JSON.stringify(whole.summary)));
    assert.equal(kept.iterations.of("start").length, 500);
    assert.is(kept.iterations.get("start", [250])!.ms, whole.iterations.get("start", [250])!.ms);
    const [[from], [to]] = [kept.dropped!.from!.path, kept.dropped!.to!.path] as number[][];
    assert.ok(from > 10 && to > from + 200 && to < 490, `${from} to ${to}`);
    assert.equal(
      readdirSync(folder).filter((each) => each.endsWith(".tmp")),
      [],
    );
  });
}

test("a limit that is no number, or too small, is refused before the file is touched", () => {
  for (const limit of [0.5, NaN, "9"]) {
    assert.throws(
      () => traceFile(join(folder, "never"), "", limit as number),
      /"traceMegabytes" must be a number of at least 1/,
    );
  }
  assert.not.ok(existsSync(join(folder, "never")));
});

if (existsSync("/dev/full"))
  test("a full disk is reported on closing, not thrown into the run", () => {
    const file = traceFile("/dev/full", "");
    file.write({ type: "status", status: "running" });
    assert.throws(file.close, /Cannot write the trace \/dev\/full: ENOSPC/);
  });

test.run();
