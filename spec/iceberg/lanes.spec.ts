import { setImmediate as turn } from "node:timers/promises";
import { suite } from "uvu";
import * as assert from "uvu/assert";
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

test.run();
