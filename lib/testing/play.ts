// Runs the production actors one turn at a time. A turn is one message delivered, or one call answered.
import { type Execution, launch } from "../execution/execution.ts";
import type { RunOptions } from "../run/options.ts";
import type { RunResult } from "../run/run-result.ts";
import { memoryStore } from "../run/storage/memory-store.ts";
import type { Workflow } from "../workflow/workflow.ts";
import type { Fault } from "./faults.ts";
import { observeMachines } from "./observe-machines.ts";
import { quiet } from "./quiet.ts";
import { simulatedDocuments } from "./simulated-documents.ts";
import { crash, simulatedJournal } from "./simulated-journal.ts";
import { simulatedRole } from "./simulated-role.ts";
import { simulatedStore } from "./simulated-store.ts";
import { simulatedTransport } from "./simulated-transport.ts";
import type { Trace } from "./observation.ts";
import type { World } from "./world.ts";

const TIME = { name: "time passes" };
const RESUME = { name: "resume" };

export interface Rules {
  faultsAt(turn: number): readonly Fault[];
  readonly maxTurns: number;
  readonly patience: number;
  readonly timeout: number;
  /** In place of `launch`, to record the run. */
  readonly launch?: typeof launch | undefined;
}

export interface Played {
  /** Absent if the run did not complete. */
  readonly result: RunResult | undefined;
  /** What the run rejected with. */
  readonly error: Error | undefined;
  readonly trace: Trace;
  readonly turns: number;
  /** Whether the seed replays this run. It does unless `patience` ran out, or `threads` were used. */
  readonly exact: boolean;
}

export async function play(
  workflow: Workflow,
  options: RunOptions,
  world: World,
  rules: Rules,
): Promise<Played> {
  const { agenda, clock, strategy, trace } = world;
  const execution = launchIn(world, workflow, options, rules.launch);
  let ending: Partial<Pick<Played, "result" | "error">> | undefined;
  let paused = false;
  execution.events$.subscribe({
    next(event) {
      world.observe({ type: "event", event });
      if (event.type === "paused" || event.type === "resumed") paused = event.type === "paused";
    },
    complete: () => world.observe({ type: "eventsCompleted" }),
  });
  void execution.result
    .then(
      (result) => (ending = { result }),
      (error: Error) => (ending = { error }),
    )
    .then(() => agenda.wake());

  let gaveUp = false;
  function giveUp(reason: string): void {
    gaveUp = true;
    world.observe({ type: "gaveUp", reason });
    execution.cancel();
  }

  function inject(fault: Fault): void {
    if (fault === "operatorError" || fault === "storeError") return void world.armed.add(fault);
    if (fault === "timeout") return world.timeOut();
    world.observe({ type: "injected", fault });
    world.hasCrashed ||= fault === "crash";
    void execution[fault === "crash" ? "cancel" : fault]();
  }

  const isIdle = (): boolean => agenda.choices.length === 0 && clock.timers.length === 0;

  /** Work that has outlasted `patience` gets the whole of its timeout, in real time. */
  function realWait(): number {
    const [timer] = clock.timers;
    return timer?.isTimeout && agenda.choices.length === 0
      ? Math.min(timer.due - clock.now(), rules.timeout)
      : 0;
  }

  /** A timeout comes only when nothing else can, so that it is the work that decides, and not the order. */
  function takeTurn(): void {
    const [timer] = clock.timers;
    const { length } = agenda.choices;
    const others = [
      ...(timer && (length === 0 || !timer.isTimeout) ? [TIME] : []),
      ...(length === 0 && paused ? [RESUME] : []),
    ];
    if (length + others.length === 0) return;
    const at = strategy.choose(others.length === 0 ? agenda.choices : [...agenda.choices, ...others]);
    if (at < length) agenda.take(at);
    else if (others[at - length] === TIME) world.fireTimer();
    else execution.resume();
  }

  let turns = 0;
  for (;;) {
    await quiet();
    if (ending) break;
    if (agenda.awaitsRealWork && (await agenda.sleep(isIdle() ? rules.timeout : rules.patience))) continue;
    const timedOut = agenda.awaitsRealWork && isIdle();
    world.endTurn();
    if (!agenda.exact && realWait() > 0 && (await agenda.sleep(realWait()))) continue;
    if (isIdle() && !paused) {
      if (!timedOut && (await agenda.sleep(rules.timeout))) continue;
      if (gaveUp) break;
      giveUp(`nothing happened for ${rules.timeout} ms`);
      continue;
    }
    if (turns === rules.maxTurns) giveUp(`it was still going after ${turns} turns, which is maxTurns`);
    for (const fault of rules.faultsAt(turns++)) inject(fault);
    takeTurn();
  }
  for (const { actor } of clock.timers) world.observe({ type: "timerLeft", actor });
  const exact = agenda.exact && (options.threads ?? 1) === 1;
  world.endTurn();
  if (world.hasCrashed) ending = { error: crash() };
  return { result: ending?.result, error: ending?.error, trace, turns, exact };
}

function launchIn(world: World, workflow: Workflow, options: RunOptions, begin = launch): Execution {
  const { channelCapacity } = world.strategy;
  const { store = memoryStore, journal, onAsk } = options;
  let closed = false;
  const simulated = {
    ...options,
    // What is no store is left for the run to refuse.
    store: typeof store.open === "function" ? simulatedStore(world, store, () => (closed = true)) : store,
    ...(typeof journal?.begin === "function" && { journal: simulatedJournal(world, journal) }),
    inspect: observeMachines(world, options.inspect),
    ...(typeof onAsk === "function" && {
      onAsk: (...asked: Parameters<typeof onAsk>) => world.agenda.later("the caller", () => onAsk(...asked)),
    }),
  };
  return begin(workflow, simulated, {
    kernel: {
      warm: options.inspect === undefined,
      transport: simulatedTransport(world),
      channelCapacity,
      clock: world.clock,
      onRest: (worker, isAtRest) => world.agenda.hold(worker, isAtRest),
    },
    watcher: {
      wrapDocuments: (documents, actor) => simulatedDocuments(world, documents, actor, () => closed),
      awaited: (work) => void world.agenda.tame("", Promise.allSettled([work]), false),
      wrapCall: (worker, work) => world.agenda.tameCall(worker, work(), world.strategy.delays("operator")),
      wrapRole: (role) => simulatedRole(world, role),
      planned: ({ outputs }) => world.observe({ type: "planned", outputs, channelCapacity }),
      scheduled: (schedule, prefix) => world.observe({ type: "scheduled", schedule, prefix }),
    },
  });
}
