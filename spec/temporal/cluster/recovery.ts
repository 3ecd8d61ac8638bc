// Workers and clients that are killed, frozen, stopped or absent.
import { existsSync, readdirSync, readFileSync, renameSync } from "node:fs";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { defaultPayloadConverter } from "@temporalio/client";
import * as assert from "uvu/assert";
import { icebergStore } from "../../../lib/iceberg/index.ts";
import { run } from "../../../lib/temporal/index.ts";
import { rejection, report } from "../../support/report.ts";
import { meeting, probe, rowLoop, until } from "../probe.ts";
import { begin, on, temporal, test, workerOf, workers } from "./cluster.ts";

const rowsOf = (result) => JSON.parse(JSON.stringify(result)).outputs.end;
const iterationsOf = (result) => rowsOf(result).map(({ i }) => i);
const sequential = [{ initialization: "total = 0" }, { update: "total += i" }] as const;

test("a frozen worker's range moves on, and the late worker commits nothing and replaces no file", async () => {
  const loop = probe(30, 12);
  const directory = dirname(loop.file);
  loop.workflow.operators.save = { type: "write", input: "body", path: "{i}.csv" };
  loop.workflow.outputs = ["end"];
  const { result } = begin(loop, { directory });
  const late = workerOf(await loop.holder());
  late.child.kill("SIGSTOP");
  const heir = await loop.holder(2);
  loop.release();
  const rows = rowsOf(await result.finally(() => late.child.kill("SIGCONT")));
  assert.equal(iterationsOf(await result), loop.everyIteration);
  assert.is(rows[12].pid, heir);

  // Once its one slot is free, it has done all that it will.
  await run(rowLoop(2, `${meeting()} output = table`), on());
  assert.not.ok(existsSync(join(loop.store, "temporal/loops")));
  assert.equal(
    (await report(loop.workflow, { directory, store: icebergStore(loop.store) })).outputs.end,
    rows,
  );
  for (const { i, pid } of rows)
    assert.is(readFileSync(join(directory, `${i}.csv`), "utf8"), `i,pid\n${i},${pid}\n`);
});

test("a sequential loop goes on from its last commit on another worker, which fences the frozen one", async () => {
  const loop = probe(8, 5, ...sequential);
  const { result } = begin(loop, { commitEvery: 0 });
  const late = workerOf(await loop.holder());
  late.child.kill("SIGSTOP");
  const heir = await loop.holder(2);
  late.child.kill("SIGCONT");
  loop.release();
  assert.equal(
    rowsOf(await result),
    loop.everyIteration.map((i) => ({ i, pid: i < 5 ? late.child.pid : heir })),
  );
  assert.equal((await result).loops.start, { iterations: 8, variables: { i: 7, total: 28 } });
  assert.is(loop.beginnings(4).length, 1);
});

test("a killed client's run goes on, the same command attaches, and a busy snippet is not taken for dead", async () => {
  const loop = probe(6, 3);
  const words = ["run", loop.file, "--store", loop.store, "--json"];
  const first = temporal.command(words);
  await loop.holder();
  const longerThanTheHeartbeatTimeout = sleep(7500);
  first.child.kill("SIGKILL");
  const second = temporal.command(words);
  await second.printed("attached");

  const options = { address: temporal.address, store: loop.store };
  await rejection(run(rowLoop(2, "output = table"), options), "WorkflowError", "in use", "another workflow");
  const fresh = run(loop.workflow, { ...options, directory: dirname(loop.file), fresh: true });
  await rejection(fresh, "WorkflowError", "--fresh would destroy");

  await longerThanTheHeartbeatTimeout;
  loop.release();
  const { status, stdout, stderr } = await second.finished;
  assert.is(status, 0, stderr);
  assert.equal(iterationsOf(JSON.parse(stdout)), loop.everyIteration);
  assert.equal(
    loop.everyIteration.map((i) => loop.beginnings(i).length),
    [1, 1, 1, 1, 1, 1],
  );
});

test("progress reaches the client, and a cancel stops a stuck range; the next run keeps what was done", async () => {
  const loop = probe(6, 5);
  const { result, events, cancel } = begin(loop);
  const at = JSON.stringify({ type: "progress", iterations: [{ loop: "start", iteration: 5 }] });
  await until(() => events.some((event) => JSON.stringify(event) === at));
  await loop.holder();
  const loops = join(loop.store, "temporal/loops");
  await until(() => readdirSync(loops).some((entry) => existsSync(join(loops, entry, "ranges/0.json"))));
  cancel();
  await rejection(result, "AbortError");
  assert.equal(events.at(-1), { type: "cancelled" });

  const again = begin(loop);
  await loop.holder(2);
  loop.release();
  assert.equal(iterationsOf(await again.result), loop.everyIteration);
  assert.is(loop.beginnings(0).length, 1);
  assert.not.ok(again.notices().includes("attached"));
});

test("Ctrl-C cancels a stuck sequential loop, and leaves the store free for a local run", async () => {
  const loop = probe(4, 2, ...sequential);
  const client = temporal.command(["run", loop.file, "--store", loop.store, "--commit-every", "0"]);
  const pid = await loop.holder();
  client.child.kill("SIGINT");
  assert.is((await client.finished).status, 130);
  loop.release();
  const local = () => report(loop.workflow, { store: icebergStore(loop.store) }).catch(() => undefined);
  assert.equal(
    (await until(local)).outputs.end.map((row) => row.pid),
    [pid, pid, process.pid, process.pid],
  );
});

test("a snippet that ends its thread costs an attempt, not the worker", async () => {
  const loop = probe(3, -1);
  const once = `if (i === 1 && !fs.existsSync(${JSON.stringify(`${loop.file}.died`)})) {
    fs.writeFileSync(${JSON.stringify(`${loop.file}.died`)}, ""); process.exit(1) }`;
  loop.workflow.operators.body.code += once;
  assert.equal(iterationsOf(await begin(loop).result), loop.everyIteration);
  assert.is(loop.beginnings(1).length, 2);
  assert.ok(workers.every(({ child }) => child.exitCode === null));
});

test("with no worker polling, the client says so, and a cancel still ends the run", async () => {
  const loop = probe(2, -1);
  const alone = begin(loop, { taskQueue: "nobody" });
  const { message } = await until(() => alone.events.find(({ about }) => about === "noWorker"));
  assert.match(message, 'no worker is polling the task queue "nobody"');
  alone.cancel();
  await rejection(alone.result, "AbortError");
  const { result, notices } = begin(loop);
  assert.equal(iterationsOf(await result), loop.everyIteration);
  assert.not.ok(notices().includes("attached"));
});

test("a worker that is stopped hands its range back", async () => {
  const loop = probe(6, 3);
  const { result } = begin(loop);
  const leaving = workerOf(await loop.holder());
  leaving.child.kill("SIGTERM");
  assert.is((await leaving.finished).status, 130);
  loop.release();
  assert.equal(iterationsOf(await result), loop.everyIteration);
  assert.is.not(rowsOf(await result)[3].pid, leaving.child.pid);
});

test("neither a stopped worker nor a store that is away uses up an attempt", async () => {
  const loop = probe(1, 0);
  const { result, events } = begin(loop);
  const leaving = workerOf(await loop.holder());
  renameSync(loop.store, `${loop.store}.away`);
  leaving.child.kill("SIGTERM");
  const execution = { workflowId: events[0].workflowId };
  const details = await until(async () => {
    const request = { namespace: "default", execution };
    const [activity] = (await temporal.client.workflowService.describeWorkflowExecution(request))
      .pendingActivities;
    const isBetweenAttempts = activity.attempt > 3 && activity.nextAttemptScheduleTime;
    assert.is(activity.maximumAttempts, 0);
    return isBetweenAttempts && defaultPayloadConverter.fromPayload(activity.heartbeatDetails.payloads[0]);
  });
  assert.equal([details.failures, typeof details.outageSince], [0, "number"]);
  renameSync(`${loop.store}.away`, loop.store);
  loop.release();
  assert.equal(iterationsOf(await result), [0]);
});
