import { suite } from "uvu";
import * as assert from "uvu/assert";
import { FencedError } from "../../lib/iceberg/commits/fenced-error.ts";
import { run } from "../../lib/index.ts";
import { simulate } from "../../lib/testing/index.ts";
import { generatedRun } from "../testing/generated-run.ts";
import { afterPowerCut, type Disk, memoryFiles, storeOn } from "./memory-files.ts";
import { assertTidy, nested, plain, rejection } from "./workflows.ts";

const test = suite("crashes");
const workflow = nested(2, 2);
const expected = plain(await run(workflow));

async function assertResumes(disk: Disk, step: string, options = {}) {
  const files = memoryFiles(disk);
  assert.equal(
    plain(await run(workflow, { store: storeOn(files, { commitEvery: Infinity, ...options }) })),
    expected,
    step,
  );
  await assertTidy(files);
}

test("a simulated nested run that loses power before any write step resumes to the same result", async () => {
  const disk: Disk = new Map();
  const cuts: [string, Disk][] = [];
  const files = memoryFiles(disk, (path) => cuts.push([path, afterPowerCut(disk)]));
  const { result } = await simulate(workflow, { seed: 1, store: storeOn(files) });
  assert.equal(plain(result), expected);
  assert.ok(cuts.filter(([path]) => path.startsWith("commits/")).length > 6);
  for (const [step, [path, left]] of cuts.entries()) await assertResumes(left, `step ${step}, ${path}`);
});

test("a disk that fills up at any write step fails the run with its cause, and leaves the last commit usable", async () => {
  let failures = 0;
  for (let full = 0, reached = true; reached; full += 3) {
    const disk: Disk = new Map();
    let step = 0;
    const files = memoryFiles(disk, (path) => {
      if (step++ >= full && !disk.has(path)) throw new Error("the disk is full");
    });
    const error = await run(workflow, { store: storeOn(files) }).then(
      () => undefined,
      (thrown) => thrown,
    );
    reached = step > full;
    if (error) assert.is(`${error.name}: ${error.message}`, "RunError: the disk is full");
    failures += Number(error !== undefined);
    await assertResumes(disk, `full from step ${full}`);
  }
  assert.ok(failures > 50);
});

test("an owner frozen at any write step cannot disturb the one that took over", async () => {
  let fenced = 0;
  for (let frozen = 1, reached = true; reached; frozen += 3) {
    const disk: Disk = new Map();
    let step = 0;
    let takeOver: Promise<void> | undefined;
    const files = memoryFiles(disk, () => {
      if (step++ === frozen) takeOver = assertResumes(disk, `frozen at ${frozen}`, { takeOver: true });
      return takeOver;
    });
    const ending = await run(workflow, { store: storeOn(files) }).catch((error) => error);
    reached = takeOver !== undefined;
    await takeOver;
    if (ending instanceof Error)
      assert.instance(ending.cause, FencedError, `frozen at ${frozen}: ${ending.stack}`);
    else assert.equal(plain(ending), expected);
    fenced += Number(ending instanceof Error);
    await assertTidy(memoryFiles(disk));
  }
  assert.ok(fenced > 50);
});

test("a commit whose answer is lost keeps its files", async () => {
  const disk: Disk = new Map();
  const files = memoryFiles(disk);
  const create = async (path: string, bytes: Uint8Array) => {
    await files.create(path, bytes);
    if (path.endsWith("6.json")) throw new Error("timed out");
    return true;
  };
  assert.match(
    (await rejection(run(workflow, { store: storeOn({ ...files, create }) }))).message,
    "timed out",
  );
  await assertResumes(disk, "after the lost answer");
});

test("generated workflows resume from each of their commits to the result they have in memory", async () => {
  let resumes = 0;
  // How many commits a seed gives is up to the generator, so it goes on until there have been enough.
  for (let seed = 1; seed <= Number(process.env.SEEDS ?? 25) || (resumes <= 100 && seed <= 100); seed++) {
    const { workflow: generated, options } = generatedRun(seed);
    const inMemory = await run(generated, options).then(plain, () => undefined);
    if (!inMemory) continue;
    const disk: Disk = new Map();
    const cuts: Disk[] = [];
    const files = memoryFiles(
      disk,
      (path) => path.startsWith("commits/") && disk.has(path) && cuts.push(afterPowerCut(disk)),
    );
    const bufferBytes = seed % 3 === 0 ? 0 : undefined;
    assert.equal(
      plain(await run(generated, { ...options, store: storeOn(files, { bufferBytes }) })),
      inMemory,
      `seed ${seed}`,
    );
    for (const [at, left] of cuts.entries()) {
      const store = storeOn(memoryFiles(left), { commitEvery: at % 8 === 3 ? 0 : Infinity });
      assert.equal(
        plain(await run(generated, { ...options, store })),
        inMemory,
        `seed ${seed}, commit ${at + 2}`,
      );
      resumes++;
    }
  }
  assert.ok(resumes > 100);
});

test.run();
