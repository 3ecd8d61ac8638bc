import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { suite } from "uvu";
import * as assert from "uvu/assert";
import { run, type Workflow } from "../../lib/index.ts";
import { temporaryFolder } from "../support/temporary-folder.ts";
import { beforeCommit, runFrom, runIn } from "./crash-points.ts";
import { memoryFiles, storeOn } from "./memory-files.ts";
import { assertTidy, failAt, plain, rejection, visiting } from "./workflows.ts";

const test = suite("failing work on a store");

function failingOdd(end: object, concurrency = 1): Workflow {
  const { operators } = visiting(6, (n) => failAt(1)(n % 2), { onError: "skip", ...end });
  const start = { ...operators["start"]!, concurrency };
  const failed = { type: "failures", input: "end" };
  return { operators: { ...operators, start, failed }, outputs: ["end", "failed", "body"] };
}

for (const concurrency of [1, 3]) {
  test(`skipped iterations, their rows and maxFailures survive every commit, with concurrency ${concurrency}`, async () => {
    for (const maxFailures of [3, 2]) {
      const workflow = failingOdd({ maxFailures }, concurrency);
      const told = (ending) => ending.error?.message ?? ending;
      const expected = told(await runIn({}, failingOdd({ maxFailures })));
      if (maxFailures === 2) assert.match(expected, /iteration 5 .*maxFailures/);
      else assert.equal([expected.result.loops.start.failures.length, expected.warnings.length], [3, 1]);
      const { crashes, disk } = await runFrom({ disk: new Map(), files: {} }, workflow, {
        crashesAt: beforeCommit,
      });
      for (const [commit, remains] of [...crashes, { disk, files: {} }].entries()) {
        const resumed = await runFrom(remains, workflow);
        assert.equal(told(resumed.ending), expected, `commit ${commit}`);
        if (maxFailures === 3) await assertTidy(memoryFiles(resumed.disk));
      }
    }
  });
}

test("retry, onError and onMaxIterations are edits, with which a failed run can go on", async () => {
  const remedies = [
    [{ retry: { attempts: 2, delay: 0 } }, {}, 4],
    [{}, { onError: "skip" }, 3],
    [{}, { maxIterations: 3, onMaxIterations: "stop", onError: "skip" }, 2],
  ] as const;
  for (const [body, end, rows] of remedies) {
    const files = memoryFiles();
    let failures = 2;
    const visit = (n: number) => n === 2 && failures-- > 0 && failAt(2)(n);
    await rejection(run(visiting(4, visit), { store: storeOn(files) }));
    const { operators, ...rest } = visiting(4, visit, end);
    const edited = { ...rest, operators: { ...operators, body: { ...operators["body"]!, ...body } } };
    assert.match((await rejection(run(edited, { store: storeOn(files) }))).message, /--resume .* goes on/);
    assert.is(plain(await run(edited, { store: storeOn(files, { resume: true }) })).outputs.end.length, rows);
  }
});

test("a file that was missing, and so skipped, is noticed once it is there", async () => {
  const directory = temporaryFolder({ "0.csv": "n\n0\n" });
  const workflow = {
    operators: {
      two: { type: "range", count: 2 },
      start: { type: "loopStart", input: "two", each: { rows: 1 } },
      part: { type: "read", input: "start", path: "{i}.csv" },
      end: { type: "loopEnd", input: "part", onError: "skip" },
    },
  };
  const options = { directory, store: storeOn(memoryFiles()) };
  assert.equal(plain(await run(workflow, options)), plain(await run(workflow, options)));
  writeFileSync(join(directory, "1.csv"), "n\n1\n");
  assert.match((await rejection(run(workflow, options))).message, `"1.csv" is new`);
});

test.run();
