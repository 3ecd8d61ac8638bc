// What is settled before a server is asked. The one address here is a port that nothing listens on.
import { spawnSync } from "node:child_process";
import { cpSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { defineOperator } from "../../lib/index.ts";
import { openJournal } from "../../lib/journal/index.ts";
import { findServer, withoutStatus } from "../../lib/temporal/find-server.ts";
import { run, start, startWorker } from "../../lib/temporal/index.ts";
import { startDalsegno } from "../support/dalsegno.ts";
import { freePort } from "../support/free-port.ts";
import { rejection } from "../support/report.ts";
import { forgetTemporalSettings } from "../support/temporal.ts";
import { temporaryFolder } from "../support/temporary-folder.ts";
import { rowLoop } from "./probe.ts";

const address = `127.0.0.1:${await freePort()}`;
const workflow = rowLoop(2, "output = table");
const cwd = temporaryFolder({ "w.json": JSON.stringify(workflow), "ca.pem": "authority" });
const store = join(cwd, "store");
const dalsegno = (words: string[]) => startDalsegno(words, { cwd }).finished;

test.before.each(forgetTemporalSettings);

test("a flow that closes over other values than its module's export is refused", async () => {
  const module = new URL("../lanes/threads/coded-flow.mjs", import.meta.url);
  const other = (await import(module.href)).flowTimes((n) => n * 3).build();
  await rejection(run(other, { address, store: temporaryFolder(), module }), "WorkflowError", "built apart");
});

test("functions and custom operators are refused without a module, with the other problems, and nothing is stored", async () => {
  const operators = {
    ...workflow.operators,
    late: { type: "filter", input: "end", where: () => true },
    own: { type: defineOperator({ type: "own", open: () => ({}) }), input: "late" },
    typo: { type: "filter", input: "own", where: "row.n >" },
  };
  const refused = run({ ...workflow, operators }, { address, store });
  await rejection(refused, "WorkflowError", '"late": where: a function cannot', '"own": a custom', '"typo"');
  assert.not.ok(readdirSync(cwd).includes("store"));
});

test("wrong options are refused by name", async () => {
  const wrong = { address, taskqueue: "a", namespace: 1, commitEvery: -1, directory: 1, signal: {}, store };
  await rejection(
    run(workflow, wrong),
    "WorkflowError",
    "taskQueue",
    '"namespace"',
    '"commitEvery"',
    '"directory"',
    '"signal"',
  );
  await rejection(run(workflow, { address }), "WorkflowError", '"store" must be');
  const journal = openJournal(":memory:");
  await rejection(
    run(workflow, { address, store, journal, job: "a" }),
    "WorkflowError",
    "must be in Postgres",
  );
  const worker = startWorker({ address, slots: 0, modules: ["flow.ts"], journal });
  await rejection(worker, "WorkflowError", '"slots"', '"modules"', '"journal"');
});

test("what needs a journal, a secret that would be sent and a missing parameter are refused", async () => {
  const rate = { count: 1, per: "1s" };
  const operators = {
    ...workflow.operators,
    body: { ...workflow.operators.body, rate },
    after: { type: "filter", input: "end", where: "true", rate },
    review: { type: "ask", input: "after", columns: { ok: "boolean" } },
  };
  const refused = run(
    {
      ...workflow,
      operators,
      parameters: { n: { type: "integer" }, key: { type: "text", secret: true, env: "KEY" } },
    },
    { address, store, answers: {}, budget: 1, parameters: { key: "given" } },
  );
  const mentions = [
    '"body": "rate" needs a Postgres journal',
    '"review": on Temporal, a question needs a Postgres journal',
    '"n" is missing',
    '"answers"',
    '"budget"',
    '"key" is secret',
  ];
  assert.is((await rejection(refused, "WorkflowError", ...mentions)).problems.length, 6);
  assert.not.ok(readdirSync(cwd).includes("store"));
});

test("there is no default address", () => {
  assert.throws(() => findServer({}), /TEMPORAL_ADDRESS/);
});

test("options come before Temporal's variables, and those before its profile", () => {
  const profile = `[profile.prod]\naddress = "${address}"\nnamespace = "filed"\n`;
  process.env.TEMPORAL_CONFIG_FILE = join(temporaryFolder({ config: profile }), "config");
  const found = (options = {}) => findServer({ profile: "prod", ...options });
  assert.equal([found().namespace, found().taskQueue, found().connection.tls], ["filed", "dalsegno", false]);
  assert.is(found().connection.address, address);
  assert.is(found({ apiKey: "key" }).connection.tls, true);
  assert.throws(() => found({ profile: "other" }), /other/);

  Object.assign(process.env, {
    TEMPORAL_NAMESPACE: "set",
    TEMPORAL_TASK_QUEUE: "queue",
    TEMPORAL_API_KEY: "secret",
    TEMPORAL_TLS_SERVER_CA_CERT_PATH: join(cwd, "ca.pem"),
  });
  assert.equal([found().namespace, found().taskQueue, found().connection.apiKey], ["set", "queue", "secret"]);
  const given = found({ namespace: "a", taskQueue: "b", tls: { serverNameOverride: "c" } });
  const { serverNameOverride, serverRootCACertificate } = given.connection.tls;
  assert.equal([given.namespace, given.taskQueue, serverNameOverride], ["a", "b", "c"]);
  assert.is(Buffer.from(serverRootCACertificate).toString(), "authority");
  assert.is(found({ tls: false }).connection.tls, false);
});

test("a dump of a gRPC status is cut down to its message", () => {
  const dump =
    'Not found: Status { code: NotFound, message: "No such namespace.", details: b"\\x08", source: None }';
  assert.is(withoutStatus(dump), "Not found: No such namespace.");
});

test("the command line says what is missing or does not go together", async () => {
  const running = ["run", "w.json", "--temporal", address];
  const mistakes: [string[], string][] = [
    [running, "--temporal needs --store"],
    [[...running, "--store", "s", "--trace", "t"], "--trace is for a run on this machine"],
    [["run", "w.json", "--namespace", "a"], "--namespace needs --temporal"],
    [["worker", "a.mjs", "b.mjs", "--temporal", address], "a.mjs"],
    [["worker", "w.json", "--temporal", address], "is no module"],
    [["worker", "--temporal", address, "--slots", "0"], "--slots takes"],
    [["worker", "--temporal", address, "--tls-key-path", "ca.pem"], "go together"],
    [["worker", "--temporal", address, "--tls-ca-path", "none.pem"], "none.pem"],
  ];
  for (const [words, message] of mistakes) {
    const { status, stderr } = await dalsegno(words);
    assert.is(status, 2, stderr);
    assert.match(stderr, message);
  }
});

test("a server that is not there is named, and waiting for it can be cancelled", async () => {
  const execution = start(workflow, { address, store });
  setTimeout(execution.cancel, 300);
  await rejection(execution.result, "AbortError");
  const message = `Cannot connect to Temporal at ${address}`;
  await Promise.all([
    rejection(run(workflow, { address, store }), "Error", message),
    dalsegno(["worker", "--temporal", address]).then(({ stderr }) => assert.match(stderr, message)),
  ]);
});

test("without the SDK, the message says what to install, and the types still compile", () => {
  const root = join(import.meta.dirname, "../..");
  const manifest = readFileSync(join(root, "package.json"), "utf8");
  const project = temporaryFolder({
    "package.json": manifest,
    "types.ts": `import { run, startWorker } from "dalsegno/temporal";
      await startWorker({ tls: true });
      export const { outputs } = await run({ operators: {} }, { store: "folder" });`,
  });
  cpSync(join(root, "dist"), join(project, "dist"), { recursive: true });
  for (const name of [...Object.keys(JSON.parse(manifest).dependencies), "@types/node"]) {
    mkdirSync(dirname(join(project, "node_modules", name)), { recursive: true });
    symlinkSync(join(root, "node_modules", name), join(project, "node_modules", name));
  }
  const node = (...words: string[]) => spawnSync(process.execPath, words, { cwd: project, encoding: "utf8" });

  for (const words of [["worker"], ["run", join(cwd, "w.json"), "--store", store]]) {
    const { status, stderr } = node("dist/lib/cli/bin.js", ...words, "--temporal", address);
    assert.is(status, 2, stderr);
    assert.match(stderr, "npm install @temporalio/");
  }
  const flags = ["--noEmit", "--strict", "--module", "nodenext", "--target", "es2023", "--types", "node"];
  const { status, stdout } = node(join(root, "node_modules/typescript/bin/tsc"), ...flags, "types.ts");
  assert.equal([stdout, status], ["", 0]);
});

test.run();
