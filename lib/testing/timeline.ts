// A trace, sorted into sets of actors, their runs of regions, and each worker's part in those.
import type { Ending, Enter, Message, StampedState } from "../../actors/messages.ts";
import type { RegionPlan, Schedule, WorkerPlan } from "../../actors/schedule.ts";
import type { Route } from "../../actors/transport.ts";
import type { ActorObservation, Trace } from "./observation.ts";

export interface Timeline {
  readonly trace: Trace;
  readonly sets: readonly ActorSet[];
  readonly regionRuns: readonly RegionRun[];
  readonly workerRuns: readonly WorkerRun[];
}

/** The run's own actors, or those of one lane. */
export interface ActorSet {
  readonly prefix: string;
  readonly schedule: Schedule;
  readonly runs: RegionRun[];
  completed: boolean;
}

/** One attempt: from an `enter`, or the wait for a retry, to the next. */
export interface RegionRun {
  readonly plan: RegionPlan;
  readonly position: number;
  readonly reentry: StampedState | undefined;
  /** What ended the iteration, if it was entered by a skip. */
  readonly skipped: Enter["skipped"];
  /** From 1. */
  readonly attempt: number;
  /** For each loop around it, the latest run of that loop's Loop Start: this is what tells iterations apart. */
  readonly rounds: ReadonlyMap<string, WorkerRun | undefined>;
  readonly observations: ActorObservation[];
  /** By actor id. */
  readonly workers: ReadonlyMap<string, WorkerRun>;
  /** Some region of the set had parked when this one was entered, so any that is ready may come next. */
  readonly isOutOfOrder: boolean;
  completed: boolean;
  /** Also if it has parked. */
  abandoned: boolean;
  parked: boolean;
}

export interface WorkerRun {
  readonly actor: string;
  readonly plan: WorkerPlan;
  readonly region: RegionRun;
  /** What it sent down each data channel. */
  readonly channels: Map<Route, Message[]>;
  /** The states that it wrote to its state document, if it did. */
  written: readonly StampedState[] | undefined;
  readonly calls: Extract<ActorObservation, { type: "operatorCalled" }>[];
  completed: boolean;
  ending: Ending | undefined;
}

export function timelineOf(trace: Trace): Timeline {
  const sets: ActorSet[] = [];
  const readers = new Map<string, (observation: ActorObservation) => void>();
  for (const observation of trace) {
    if ("actor" in observation) readers.get(observation.actor)?.(observation);
    else if (observation.type === "scheduled") {
      const { schedule, prefix } = observation;
      const set = { prefix, schedule, runs: [], completed: false };
      const read = readerOf(set);
      sets.push(set);
      readers.set(`${prefix}controller`, read);
      for (const region of schedule.regions) {
        readers.set(`${prefix}coordinator:${region.id}`, read);
        for (const { id } of region.workers) readers.set(`${prefix}worker:${id}`, read);
      }
    }
  }
  const regionRuns = sets.flatMap(({ runs }) => runs);
  return { trace, sets, regionRuns, workerRuns: regionRuns.flatMap(({ workers }) => [...workers.values()]) };
}

function readerOf(set: ActorSet): (observation: ActorObservation) => void {
  const { prefix, schedule, runs } = set;
  const positions = new Map(schedule.regions.map(({ id }, at) => [`${prefix}coordinator:${id}`, at]));
  const latest = new Map<string, WorkerRun>();

  function enter(
    coordinator: string,
    { reentry, skipped }: Pick<Enter, "reentry" | "skipped">,
    isOutOfOrder: boolean,
    attempt = 1,
  ): void {
    const position = positions.get(coordinator) ?? -1;
    const plan = schedule.regions[position];
    if (!plan) return;
    const workers = new Map<string, WorkerRun>();
    const rounds = new Map<string, WorkerRun | undefined>();
    const region = {
      plan,
      position,
      reentry,
      skipped,
      attempt,
      rounds,
      observations: [],
      workers,
      completed: false,
      abandoned: false,
      parked: false,
      isOutOfOrder,
    };
    for (const each of plan.workers) {
      const actor = `${prefix}worker:${each.id}`;
      const nothingYet = { written: undefined, completed: false, ending: undefined };
      const worker = { actor, plan: each, region, channels: new Map(), calls: [], ...nothingYet };
      workers.set(actor, worker);
      latest.set(each.id, worker);
    }
    for (const loop of plan.loops) rounds.set(loop, latest.get(loop));
    runs.push(region);
  }

  return (observation) => {
    const sent = observation.type === "sent" ? observation.message : undefined;
    if (observation.type === "sent" && sent?.type === "enter")
      enter(observation.route.to, sent, sent.keepsDocuments ?? false);
    if (observation.type === "changed" && observation.state === "waitingToRetry") {
      enter(observation.actor, runs.at(-1)!, runs.at(-1)!.isOutOfOrder, runs.at(-1)!.attempt + 1);
    }
    if (observation.type === "changed" && observation.actor === `${prefix}controller`) {
      set.completed = observation.state === "completed";
    }
    const region = runs.at(-1);
    if (!region) return;
    region.observations.push(observation);
    if (sent?.type === "regionCompleted") region.completed = true;
    if (sent?.type === "abandon") region.abandoned = true;
    if (sent?.type === "regionParked") region.parked = true;
    const worker = region.workers.get(observation.actor);
    if (worker) note(worker, observation);
  };
}

function note(worker: WorkerRun, observation: ActorObservation): void {
  if (observation.type === "operatorCalled") worker.calls.push(observation);
  else if (observation.type === "storeCalled" && observation.uri === worker.plan.output?.state) {
    worker.written = observation.states;
  } else if (observation.type === "sent") {
    const { route, message } = observation;
    if (route.kind === "data") {
      if (!worker.channels.get(route)?.push(message)) worker.channels.set(route, [message]);
    } else if (message.type === "workerCompleted") {
      worker.completed = true;
      worker.ending = message.ending;
    }
  }
}

/** The states that a worker passed on: a list for its state document, and one for each channel. */
export function statesPassedOn({ written, channels }: WorkerRun): (readonly StampedState[])[] {
  const sent = [...channels.values()].map((frames) =>
    frames.flatMap((frame) => (frame.type === "state" ? frame.state : [])),
  );
  return written ? [written, ...sent] : sent;
}

/** The state that a Loop Start stamped in this run. There is none for a loop of no iterations. */
export function stampOf(start: WorkerRun): StampedState | undefined {
  return statesPassedOn(start)
    .flat()
    .find(({ loop_start_id }) => loop_start_id === start.plan.id);
}

/** The loops around a worker's output. */
export function loopsAfter({ plan, region }: WorkerRun): readonly string[] {
  return plan.role.kind === "loopEnd" ? region.plan.loops.slice(0, -1) : region.plan.loops;
}

/** The two ends of each iteration that was skipped. */
export function* skipsOf({ runs }: ActorSet): Iterable<{ start: WorkerRun; end: WorkerRun }> {
  for (const { skipped, plan, rounds, workers } of runs) {
    const start = skipped && rounds.get(plan.loops.at(-1) ?? "");
    const end = start && [...workers.values()].find((worker) => worker.plan.role.kind === "loopEnd");
    if (end) yield { start, end };
  }
}

/** The frames of abandoned runs. Those still on their way are dropped when they arrive. */
export function abandonedFrames({ workerRuns }: Timeline): ReadonlySet<Message> {
  return new Set(
    workerRuns.flatMap(({ region, channels }) => (region.abandoned ? [...channels.values()].flat() : [])),
  );
}
