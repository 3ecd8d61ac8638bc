// Generated workflows that wait. Each run is given some of the answers, in an order of the seed's.
import { test } from "uvu";
import * as assert from "uvu/assert";
import { type Question, start, WaitingError } from "../../lib/index.ts";
import { checkTrace } from "../../lib/testing/index.ts";
import { seededRandom } from "../../lib/testing/random.ts";
import { keepers } from "../run/questions/keepers.ts";
import { answerTo, customOperators } from "./custom-operators.ts";
import { interpret } from "./oracle.ts";
import { allSteps, type Program, type Step, untimed } from "./program.ts";
import { compareWithOracle, expectedOf, play, type Scenario, scenarioOf } from "./scenario.ts";
import { workflowOf } from "./workflow-of.ts";

const WORKFLOWS = Number(process.env.WORKFLOWS ?? 20);

/** All that can be asked with these answers. The oracle cannot tell for a loop that skips. */
function dueQuestions(program: Program, answered: Set<string>): string[] | undefined {
  if ([...allSteps(program.steps)].some((step) => step.kind === "loop" && step.skips)) return undefined;
  const due: string[] = [];
  const ending = interpret(program, Infinity, undefined, (id) => answered.has(id) || !due.push(id));
  return typeof ending === "string" ? undefined : due.toSorted();
}

/** Gives the most operators that had a question open at once. */
async function answerUntilDone(scenario: Scenario, keeper: string): Promise<number> {
  const name = `seed ${scenario.seed}`;
  const options = keepers[keeper]();
  const random = seededRandom(scenario.seed, 2);
  const answered = new Set<string>();
  let most = 0;
  let chosen: Question[] = [];
  for (let seed = scenario.seed; ; seed++) {
    const answers = Object.fromEntries(chosen.map((question) => [question.token, answerTo(question)]));
    const simulation = await play(scenario, { seed, ...options(), onAsk: undefined, answers });
    assert.equal(checkTrace(simulation.trace), [], name);
    if (!(simulation.error instanceof WaitingError)) {
      assert.is(compareWithOracle(scenario, simulation), undefined, name);
      return most;
    }
    const { questions } = simulation.error;
    const ids = questions.map(({ id }) => id).toSorted();
    assert.ok(ids.length > 0 && !ids.some((id) => answered.has(id)), `${name} asked again`);
    assert.equal(ids, dueQuestions(scenario.program, answered) ?? ids, name);
    most = Math.max(most, new Set(questions.map(({ operator }) => operator)).size);
    const first = Math.floor(random() * questions.length);
    chosen = questions.filter((_, at) => at === first || random() < 0.3);
    for (const { id } of chosen) answered.add(id);
  }
}

/** Answers open questions at random events of the run, and runs it again whenever it has ended without them. */
async function answerWhileRunning({ program, mode, seed }: Scenario, keeper: string): Promise<void> {
  const options = keepers[keeper]();
  const random = seededRandom(seed, 3);
  const timeless = untimed(program);
  let answers = {};
  for (;;) {
    const execution = start(workflowOf(timeless), {
      operators: customOperators,
      mode,
      answers,
      ...options(),
    });
    const open: Question[] = [];
    execution.events$.subscribe((event) => {
      if (event.type === "asked") open.push(event.question);
      if (event.type !== "operatorStarted" || open.length === 0 || random() < 0.5) return;
      const [question] = open.splice(Math.floor(random() * open.length), 1);
      execution.answer(question!.token, answerTo(question!));
    });
    const ended = await execution.result.then(
      (result) => ({ result }),
      (error) => ({ error }),
    );
    if (!(ended.error instanceof WaitingError))
      return assert.is(
        compareWithOracle({ program: timeless }, { ...ended, trace: [] }),
        undefined,
        `seed ${seed}`,
      );
    answers = { [ended.error.questions[0].token]: answerTo(ended.error.questions[0]) };
  }
}

/** Makes a question of each `split`, and tells how often one is put in lanes, and how many operators put one. */
function addQuestions(program: Program): { inLanes: number; operators: number } {
  const steps = [...allSteps(program.steps)];
  for (const step of steps) if (step.kind === "split") step.kind = "ask";
  const expected = expectedOf(program);
  const runs = ({ kind, id }: Step) =>
    kind === "ask" && typeof expected !== "string" ? expected.operators[id]!.runs : 0;
  const concurrent = steps.flatMap((step) =>
    step.kind === "loop" && step.concurrency > 1 ? [...allSteps(step.body)] : [],
  );
  const inLanes = [...new Set(concurrent)].reduce((sum, step) => sum + runs(step), 0);
  return { inLanes, operators: steps.filter(runs).length };
}

const scenarios: Scenario[] = [];
for (let seed = 1; scenarios.length < WORKFLOWS; seed++) {
  const { program, mode } = scenarioOf(seed);
  const { inLanes, operators } = addQuestions(program);
  // Those that ask in lanes or in several places have the most orders.
  if (inLanes > 1 || (operators > 1 && seed % 3 === 0))
    scenarios.push({ program, mode, faults: { pause: 0.005 }, seed });
}

for (const keeper of ["a store", "a journal"]) {
  test(`with ${keeper}, all that can be is asked, and answers in any order lead to the oracle's result`, async () => {
    let together = 0;
    for (const scenario of scenarios) together += Number((await answerUntilDone(scenario, keeper)) > 1);
    assert.ok(together >= 3, "few of them asked in several places at once");
  });

  test(`with ${keeper}, so do answers that come while the run goes on`, async () => {
    for (const scenario of scenarios) await answerWhileRunning(scenario, keeper);
  });
}

test.run();
