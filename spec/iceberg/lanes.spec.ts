import { setImmediate as turn } from "node:timers/promises";
import { suite } from "uvu";
import * as assert from "uvu/assert";
import { queueTransport } from "../../actors/queue-transport.ts";
import type { Transport } from "../../actors/transport.ts";
import { Run } from "../../lib/execution/run.ts";
import { type Execution, run, start, type Workflow } from "../../lib/index.ts";
import { beforeCommit, runFrom } from "./crash-points.ts";
import { afterPowerCut, type Disk, memoryFiles, storeOn } from "./memory-files.ts";
import { assertTidy, failAt, numbers, plain, rejection, visiting } from "./workflows.ts";

const test = suite("lanes on a store");
const [COUNT, LANES] = [40, 4];

function concurrent(visit: (n: number) => unknown): Workflow {
  const { operators } = visiting(COUNT, visit);
  return { operators: { ...operators, start: { ...operators["start"]!, concurrency: LANES } } };
}

async function visitsAfter(disk: Disk): Promise<number[]> {
  const visited: number[] = [];
  const files = memoryFiles(new Map(disk));
  const store = storeOn(files, { commitEvery: Infinity });
  assert.equal(
    plain(
      await run(
        concurrent((n) => visited.push(n)),
        { store },
      ),
    ).outputs.end,
    numbers(COUNT),
  );
  await assertTidy(files);
  return visited;
}

/** Iteration 2 waits until all others have run. */
function slowUntilLast() {
  const ran = new Set<number>();
  let release: () => void;
  const others = new Promise<void>((resolve) => (release = resolve));
  const visit = (n: number) => {
    if (ran.add(n).size === COUNT) release();
    return n === 2 && others;
  };
  return { ran, visit };
}

test("with commitEvery 0, a kill behind a slow iteration repeats at most as many as there are lanes", async () => {
  const { ran, visit } = slowUntilLast();
  const ranByThen: Set<number>[] = [];
  const crashesAt = (path: string, disk: Disk) =>
    beforeCommit(path, disk) && ranByThen.push(new Set(ran)) > 0;
  const { crashes } = await runFrom({ disk: new Map(), files: {} }, concurrent(visit), { crashesAt });
  assert.ok(crashes.length >= COUNT / LANES);
  for (const [at, { disk }] of crashes.entries()) {
    const repeated = (await visitsAfter(disk)).filter((n) => ranByThen[at]!.has(n));
    assert.ok(repeated.length <= LANES, `before commit ${at}: ${repeated.join()}`);
  }
});

test("with commitEvery 0, the lanes that finish during one commit share the next", async () => {
  let commits = 0;
  const running = new Set<number>();
  const disk: Disk = new Map();
  const files = memoryFiles(disk, async (path) => {
    if (!beforeCommit(path, disk)) return;
    commits += 1;
    while (running.size > 0) await turn();
  });
  const execution = start(
    concurrent(() => {}),
    { store: storeOn(files) },
  );
  execution.events$.subscribe(({ type, phase, iteration }) => {
    if (type === "iterationRan") running[phase === "started" ? "add" : "delete"](iteration);
  });
  assert.equal(plain(await execution.result).outputs.end, numbers(COUNT));
  // Any two commits in a row hold an iteration of each lane. A few more come before and after the loop.
  assert.ok(commits <= (2 * COUNT) / LANES + 6, `there were ${commits} commits`);
});

test("while one iteration hangs, time alone commits the others", async () => {
  const disk: Disk = new Map();
  const store = storeOn(memoryFiles(disk), { commitEvery: 20 });
  const execution = start(
    concurrent((n) => n === 0 && new Promise(() => {})),
    { store },
  );
  // The owner is still alive, which a kill would not leave it.
  const killed = () => new Map([...afterPowerCut(disk)].filter(([path]) => !path.startsWith("owners/")));
  while ((await visitsAfter(killed())).length > 1) await new Promise((resolve) => setTimeout(resolve, 20));
  execution.cancel();
  await rejection(execution.result);
  assert.equal(await visitsAfter(disk), [0]);
});

test("a failure and a cancel commit the iterations that are finished ahead", async () => {
  let execution: Execution;
  for (const end of [failAt(2), () => execution.cancel()]) {
    const disk: Disk = new Map();
    let [finished, release] = [0, () => {}];
    const others = new Promise<void>((resolve) => (release = resolve));
    const workflow = concurrent((n) => n === 2 && others.then(() => end(n)));
    execution = start(workflow, { store: storeOn(memoryFiles(disk), { commitEvery: Infinity }) });
    execution.events$.subscribe((event) => {
      if (event.type === "iterationRan" && event.phase === "finished" && ++finished === COUNT - 1) release();
    });
    await rejection(execution.result);
    assert.equal(await visitsAfter(disk), [2]);
  }
});

test("an iteration that a cancel has cut short is not kept as skipped, however late the controller hears", async () => {
  const disk: Disk = new Map();
  const cancelling = new AbortController();
  const skipping = (visit: (n: number) => unknown): Workflow => {
    const { operators } = concurrent(visit);
    return { operators: { ...operators, end: { ...operators["end"]!, onError: "skip" } } };
  };
  const { visit } = slowUntilLast();
  // It fails as a client does that was given the run's signal.
  const cutShort = skipping(async (n) => {
    await visit(n);
    if (n !== 2) return;
    cancelling.abort();
    throw cancelling.signal.reason;
  });
  // The run's own messages wait, as they do when its slice of time is over, and the lanes' do not.
  const queue = queueTransport();
  const transport: Transport = {
    send(delivery) {
      if (!cancelling.signal.aborted || delivery.route.to.startsWith("lane:")) queue.send(delivery);
      else setTimeout(() => queue.send(delivery), 20);
    },
  };
  const options = { store: storeOn(memoryFiles(disk)), signal: cancelling.signal };
  const error = await rejection(new Run(cutShort, options, { kernel: { transport } }).result);
  assert.is(error.name, "AbortError");
  const resumed = await run(
    skipping(() => {}),
    { store: storeOn(memoryFiles(disk)) },
  );
  assert.equal(plain(resumed).outputs.end, numbers(COUNT));
});

test.run();
