import { suite } from "uvu";
import * as assert from "uvu/assert";
import { icebergStore } from "../../lib/iceberg/index.ts";
import { MarkBudget } from "../../lib/iceberg/run/mark-budget.ts";
import { defineOperator, run, start, type Workflow } from "../../lib/index.ts";
import { temporaryFolder } from "../support/temporary-folder.ts";
import { memoryFiles, storeOn } from "./memory-files.ts";
import { assertTidy, failAt, nested, numbers, plain, rejection, visiting } from "./workflows.ts";

const test = suite("an orderly stop");
const NEVER = { commitEvery: Infinity };

async function visitsOf(store, count: number) {
  const visited: number[] = [];
  const result = await run(
    visiting(count, (n) => visited.push(n)),
    { store },
  );
  assert.equal(plain(result).outputs.end, numbers(count));
  return visited;
}

test("a failure commits the iterations before it", async () => {
  const store = storeOn(memoryFiles(), NEVER);
  await rejection(run(visiting(10, failAt(9)), { store }));
  assert.equal(await visitsOf(store, 10), [9]);
});

test("a cancel does, while an iteration hangs", async () => {
  const store = storeOn(memoryFiles(), NEVER);
  const hang = () => (execution.cancel(), new Promise(() => {}));
  const execution = start(
    visiting(10, (n) => n === 9 && hang()),
    { store },
  );
  assert.is((await rejection(execution.result)).name, "AbortError");
  assert.equal(await visitsOf(store, 10), [9]);
});

test("what the failed iteration changed in place is not committed", async () => {
  let fails = true;
  const update = ({ log, i }) => {
    log.push(i);
    if (fails) failAt(3)(i);
  };
  const { operators } = visiting(5, () => {}, { update });
  const workflow = {
    operators: { ...operators, start: { ...operators["start"]!, initialization: () => ({ log: [] }) } },
  };
  const store = storeOn(memoryFiles(), NEVER);
  await rejection(run(workflow, { store }));
  fails = false;
  assert.equal((await run(workflow, { store })).loops["start"]!.variables["log"], [0, 1, 2, 3, 4]);
});

test("a mark that the run has left far behind is committed as it was, though rows have spilled and widened", async () => {
  let fails = true;
  const { operators, ...rest } = nested(4, 3);
  // A variable so large that marks soon cost too much, from the second outer iteration on.
  const outerEnd = { ...operators["outerEnd"]!, update: "seen.add(i); i += 1; large = 'x'.repeat(4e6)" };
  const trap = { type: "script", input: "inner", code: ({ i, j }) => (fails && i === 3 && failAt(2)(j), []) };
  const workflow: Workflow = { ...rest, operators: { ...operators, outerEnd, trap } };
  for (const bufferBytes of [0, undefined]) {
    const files = memoryFiles();
    let resumedAt: number[] = [];
    const onResume = ({ iterations }) => (resumedAt = iterations.map(({ iteration }) => iteration));
    const store = storeOn(files, { ...NEVER, bufferBytes, onResume });
    fails = true;
    await rejection(run(workflow, { store }));
    fails = false;
    assert.equal(plain(await run(workflow, { store })), plain(await run(workflow)));
    assert.ok(resumedAt.length > 0 && resumedAt.join() !== "3,2", `resumed at ${resumedAt.join()}`);
    await assertTidy(files);
  }
});

test("slow iterations are all marked, and quick ones spend a fiftieth of their time on it, however slow a mark is", () => {
  const marksIn = (iteration: number, mark: number) => {
    const budget = new MarkBudget();
    let marks = 0;
    for (let count = 0, now = 0; count < 100_000; count++, now += iteration) {
      if (!budget.allows(now)) continue;
      budget.spend(now, (now += mark), { pythonLoops: 0, characters: 10_000 });
      marks++;
    }
    return marks;
  };
  assert.is(marksIn(60, 1), 100_000);
  for (const mark of [1, 100]) assert.is(((marksIn(1, mark) * mark) / 100_000).toFixed(2), "0.02");
});

test("a store that fails at that commit does not hide the run's own failure", async () => {
  let full = false;
  const files = memoryFiles(
    new Map(),
    (path) => full && path.startsWith("tables") && assert.unreachable("full"),
  );
  const execution = start(
    visiting(3, (n) => ((full = n === 2), failAt(2)(n))),
    { store: storeOn(files, NEVER) },
  );
  const warnings: string[] = [];
  execution.events$.subscribe((event) => event.type === "warning" && warnings.push(event.message));
  assert.match((await rejection(execution.result)).message, "stopped");
  assert.match(warnings.join(), "could not be kept. full");
});

test("warnings of committed work survive, and a finished store adds that it is one", async () => {
  const wary = defineOperator({
    type: "wary",
    open: (_, context) => ({ state: ({ i }) => context.warn(`at ${String(i)}`) }),
  });
  const workflow = (visit) => {
    const { operators } = visiting(3, visit);
    return { operators: { ...operators, wary: { type: wary, input: "start" } } };
  };
  const store = icebergStore(temporaryFolder());
  const warningsOf = async () =>
    (
      await run(
        workflow(() => {}),
        { store },
      )
    ).warnings.map(({ message }) => message);
  await rejection(run(workflow(failAt(2)), { store }));
  assert.equal(await warningsOf(), ["at 0", "at 1", "at 2"]);
  const again = await warningsOf();
  assert.equal(again.slice(0, -1), ["at 0", "at 1", "at 2"]);
  assert.match(again.at(-1)!, "it has finished already");
});

test.run();
