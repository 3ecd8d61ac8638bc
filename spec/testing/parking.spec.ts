// Generated workflows that wait in a store. Each run is given some of the answers, in an order of the seed's.
import { test } from "uvu";
import * as assert from "uvu/assert";
import { type Question, WaitingError } from "../../lib/index.ts";
import { checkTrace } from "../../lib/testing/index.ts";
import { seededRandom } from "../../lib/testing/random.ts";
import { memoryFiles, storeOn } from "../iceberg/memory-files.ts";
import { answerTo } from "./custom-operators.ts";
import { allSteps, type Program, type Step } from "./program.ts";
import { compareWithOracle, expectedOf, play, type Scenario, scenarioOf } from "./scenario.ts";

const WORKFLOWS = Number(process.env.WORKFLOWS ?? 20);

/** Gives the most questions that were open at once. */
async function answerUntilDone(scenario: Scenario, name: string): Promise<number> {
  const files = memoryFiles(new Map());
  const random = seededRandom(scenario.seed, 2);
  const answered = new Set<string>();
  let most = 0;
  let chosen: Question[] = [];
  for (let seed = scenario.seed; ; seed++) {
    const answers = Object.fromEntries(chosen.map((question) => [question.id, answerTo(question)]));
    const simulation = await play(scenario, { seed, store: storeOn(files), onAsk: undefined, answers });
    assert.equal(checkTrace(simulation.trace), [], name);
    if (!(simulation.error instanceof WaitingError)) {
      assert.is(compareWithOracle(scenario, simulation), undefined, name);
      return most;
    }
    const { questions } = simulation.error;
    assert.ok(questions.length > 0 && !questions.some(({ id }) => answered.has(id)), `${name} asked again`);
    most = Math.max(most, questions.length);
    const first = Math.floor(random() * questions.length);
    chosen = questions.filter((_, at) => at === first || random() < 0.3);
    for (const { id } of chosen) answered.add(id);
  }
}

/** Makes a question of each `split`, and tells how often one is put in all, and in lanes. */
function addQuestions(program: Program): { all: number; inLanes: number } {
  const steps = [...allSteps(program.steps)];
  for (const step of steps) if (step.kind === "split") step.kind = "ask";
  const expected = expectedOf(program);
  const runs = (among: Step[]) =>
    typeof expected === "string"
      ? 0
      : among.reduce((sum, { kind, id }) => sum + (kind === "ask" ? expected.operators[id]!.runs : 0), 0);
  const concurrent = steps.flatMap((step) =>
    step.kind === "loop" && step.concurrency > 1 ? [...allSteps(step.body)] : [],
  );
  return { all: runs(steps), inLanes: runs([...new Set(concurrent)]) };
}

test("answers given in any order, over any number of runs, lead to the oracle's result", async () => {
  const open: number[] = [];
  for (let seed = 1; open.length < WORKFLOWS; seed++) {
    const { program, mode } = scenarioOf(seed);
    const { all, inLanes } = addQuestions(program);
    // Those that ask in lanes are the rarer, and have the most orders.
    if (inLanes < 2 && (all === 0 || seed % 16 !== 0)) continue;
    open.push(await answerUntilDone({ program, mode, faults: { pause: 0.005 }, seed }, `seed ${seed}`));
  }
  assert.ok(open.filter((most) => most > 1).length >= 3, "few of them had several questions open");
});

test.run();
