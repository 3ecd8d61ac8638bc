// One run of a worker, for each of the three roles. The loop-back's steps 2 to 4 are here.
import type { RecordBatch } from "apache-arrow";
import { type Task, wait } from "./fiber.ts";
import type { InputPorts } from "./input-ports.ts";
import { ownState, passIntoLoop, passOutOfLoop, stamp } from "./loop-envelope.ts";
import type { Ending, Initialize, Jump, StampedState } from "./messages.ts";
import type { Send } from "./network.ts";
import type { LoopEndOperator, LoopStartOperator, LoopState, Operator } from "./operator.ts";
import type { OutputPort } from "./output-port.ts";
import type { WorkerPlan } from "./schedule.ts";
import type { DocumentStore } from "./store.ts";

/** What one run has to work with. */
export interface Assignment {
  readonly plan: WorkerPlan;
  readonly inputs: InputPorts;
  readonly output: OutputPort;
  readonly store: DocumentStore;
  readonly sendJump: Send<Jump>;
  readonly initialize: Initialize;
  dependees: readonly (readonly RecordBatch[])[];
  /** The iteration at hand, for a failure to name. */
  state: LoopState | undefined;
}

export function* runOperator(assignment: Assignment): Task<Ending | undefined> {
  const { plan, inputs, output, initialize } = assignment;
  const { role } = plan;
  const reentry = role.kind === "loopStart" ? initialize.reentry : undefined;
  // The states of outer loops pass through a loop once, with its first iteration.
  const states = plan.receivesState && !reentry ? yield* inputs.states() : [];
  assignment.state = (reentry ?? ownState(states))?.content;

  let ending: Ending | undefined;
  if (role.kind === "operator") yield* runPlain(assignment, role.operator, states);
  else if (role.kind === "loopStart") yield* runLoopStart(assignment, role.operator, states);
  else ending = yield* runLoopEnd(assignment, role.operator, states);
  yield* output.end();
  return ending;
}

function* runPlain(assignment: Assignment, operator: Operator, states: readonly StampedState[]): Task {
  const { plan, inputs, output } = assignment;
  const own = ownState(states);
  if (plan.receivesState && !own) {
    yield* output.states(states);
    yield* inputs.skip();
    return;
  }
  if (plan.keepsLastRun) yield* output.reset();
  const run = yield* wait(operator.open(own?.content, assignment.dependees));
  if (own && run.state) {
    yield* output.states(
      run.state === own.content ? states : [...states.slice(0, -1), { ...own, content: run.state }],
    );
  }
  const use = (batch: RecordBatch, port: number): Task => output.batches(run.batch(batch, port));
  yield* plan.takesTurns ? inputs.batchesInTurns(use) : inputs.batches(use);
  yield* output.batches(run.finish());
}

function* runLoopStart(
  assignment: Assignment,
  operator: LoopStartOperator,
  states: readonly StampedState[],
): Task {
  const { plan, inputs, output, initialize } = assignment;
  let state = initialize.reentry?.content;
  if (!state && (assignment.state || !plan.receivesState)) {
    state = yield* wait(operator.enter(yield* gather(inputs), assignment.state));
  }
  const passing = passIntoLoop(states);
  yield* output.states(state ? [...passing, stamp(plan.id, state)] : passing);
  if (!state) return;
  assignment.state = state;
  if (plan.keepsLastRun) yield* output.reset();
  yield* output.batches(operator.output(state, assignment.dependees));
}

function* runLoopEnd(
  assignment: Assignment,
  operator: LoopEndOperator,
  states: readonly StampedState[],
): Task<Ending | undefined> {
  const { inputs, output, store, initialize } = assignment;
  const passing = passOutOfLoop(states);
  if (passing.length > 0) {
    // A new outer iteration has begun, and the rows kept so far belong to the one before.
    yield* output.reset();
    yield* output.states(passing);
  }
  const own = ownState(states);
  if (!own) {
    yield* inputs.skip();
    return undefined;
  }
  const { rows, next } = yield* wait(operator.advance(own.content, yield* gather(inputs)));
  yield* output.batches(rows);
  if (!next) return "exited";

  const loopStart = own.loop_start_id;
  const address = initialize.loopStartStateUris.get(loopStart);
  if (address === undefined) {
    throw new Error(`there is no state document to write the next state of ${JSON.stringify(loopStart)} to`);
  }
  assignment.sendJump({ type: "jumpToOperatorRegion", loopStart, iteration: next.iteration });
  yield* wait(store.writeState(address, [stamp(loopStart, next)]));
  return "jumped";
}

function* gather(inputs: InputPorts): Task<RecordBatch[]> {
  const batches: RecordBatch[] = [];
  yield* inputs.batches((batch) => void batches.push(batch));
  return batches;
}
