// One run of a worker, for each of the three roles. The loop-back's steps 2 to 4 are here.
import type { RecordBatch } from "apache-arrow";
import type { Awaitable } from "./awaitable.ts";
import type { Deadline } from "./deadline.ts";
import { type Task, wait } from "./fiber.ts";
import type { InputPorts } from "./input-ports.ts";
import { ownState, passIntoLoop, passOutOfLoop, stamp } from "./loop-envelope.ts";
import type { Ending, Initialize, Jump, StampedState } from "./messages.ts";
import type { Send } from "./network.ts";
import type {
  Batches,
  Errands,
  LoopEndOperator,
  LoopStartOperator,
  LoopState,
  Operator,
  OperatorRun,
} from "./operator.ts";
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
  /** Waits until the operator may begin. Gives nothing if it may at once. */
  readonly passGate: (assignment: Assignment) => Task | undefined;
  readonly deadline: Deadline | undefined;
  readonly errands: Errands;
  readonly initialize: Initialize;
  dependees: readonly (readonly RecordBatch[])[];
  /** The iteration at hand, for a gate to see and a failure to name. */
  state: LoopState | undefined;
}

export function* runOperator(assignment: Assignment): Task<Ending | undefined> {
  const { plan, inputs, output, initialize } = assignment;
  const { role } = plan;
  const reentry = role.kind === "loopStart" ? initialize.reentry : undefined;
  // The states of outer loops pass through a loop once, with its first iteration.
  const states = plan.receivesState && !reentry ? yield* inputs.states() : [];
  assignment.state = (reentry ?? ownState(states))?.content;

  if (role.kind !== "operator") role.operator.attend?.(assignment.errands);

  let ending: Ending | undefined;
  if (role.kind === "operator") yield* runPlain(assignment, role.operator, states);
  else if (role.kind === "loopStart") yield* runLoopStart(assignment, role.operator, states);
  else ending = yield* runLoopEnd(assignment, role.operator, states);
  yield* output.end();
  return ending;
}

function* runPlain(assignment: Assignment, operator: Operator, states: readonly StampedState[]): Task {
  const { plan, inputs, output, initialize } = assignment;
  const own = ownState(states);
  if (plan.receivesState && !own) {
    yield* output.states(states);
    yield* inputs.drain();
    return;
  }
  const gate = assignment.passGate(assignment);
  if (gate) yield* gate;
  if (plan.keepsLastRun) yield* output.reset();
  const { deadline, errands } = assignment;
  const attempt = { number: initialize.attempt, suspendTimeout: deadline?.suspend, errands };
  const run = yield* wait(operator.open(own?.content, assignment.dependees, attempt));

  // States go ahead of rows, and what a failed attempt has added to a reused output cannot be taken back.
  const holdsRows = run.stateAfter || plan.reusesOutputStorageOnReExecution;
  const held: RecordBatch[] = [];
  if (holdsRows) yield* feed(assignment, run, (batches) => output.hold(batches, held));
  const state = run.stateAfter ? yield* wait(run.stateAfter()) : run.state;
  if (holdsRows) deadline?.meet();
  if (own && state) {
    yield* output.states(
      state === own.content ? states : [...states.slice(0, -1), { ...own, content: state }],
    );
  }
  yield* holdsRows ? output.batches(held) : feed(assignment, run, (batches) => output.batches(batches));
}

function* feed(
  { plan, inputs }: Assignment,
  run: OperatorRun,
  emit: (batches: Awaitable<Batches>) => Task,
): Task {
  const use = (batch: RecordBatch, port: number): Task => emit(run.batch(batch, port));
  yield* plan.takesTurns ? inputs.batchesInTurns(use) : inputs.batches(use);
  yield* emit(run.finish());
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
  if (!state) return yield* output.states(passing);
  assignment.state = state;
  const gate = assignment.passGate(assignment);
  if (gate) yield* gate;
  if (plan.backups) for (const { uri, backup } of plan.backups) yield* output.copy(uri, backup);
  yield* output.states([...passing, stamp(plan.id, state)]);
  if (plan.keepsLastRun) yield* output.reset();
  yield* output.batches(operator.output(state, assignment.dependees));
}

function* runLoopEnd(
  assignment: Assignment,
  operator: LoopEndOperator,
  states: readonly StampedState[],
): Task<Ending | undefined> {
  const { plan, inputs, output, store, initialize } = assignment;
  const { skipped } = initialize;
  const passing = passOutOfLoop(states);
  if (passing.length > 0) {
    // A new outer iteration has begun, and the rows kept so far belong to the one before.
    yield* output.reset();
    yield* output.states(passing);
  }
  const own = ownState(states);
  if (!own) {
    yield* inputs.drain();
    return undefined;
  }
  const gate = assignment.passGate(assignment);
  if (gate) yield* gate;
  const input = yield* gather(inputs);
  if (skipped) for (const { uri, backup } of plan.backups ?? []) yield* output.copy(backup, uri);
  const { rows, failed, next } = yield* wait(
    skipped ? operator.skip(own.content, input, skipped) : operator.advance(own.content, input),
  );
  yield* output.batches(rows);
  if (failed) yield* output.failures(failed);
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
