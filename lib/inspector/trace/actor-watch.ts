// Knows each actor of a run: its lane, region and worker, and so which iteration its doings belong to.
import type { RecordBatch } from "apache-arrow";
import type { RegionPlan, Role, Schedule, WorkerPlan } from "../../../actors/schedule.ts";
import type { Checkpoint } from "../../../actors/store.ts";
import type { Route } from "../../../actors/transport.ts";
import type { Iteration } from "../../run/loops/iteration.ts";
import { FailureElsewhere, rowsBefore, runErrorFrom } from "../../run/run-error.ts";
import { SnippetError } from "../../snippets/host.ts";
import { CallWatch } from "./call-watch.ts";
import { clipError } from "./describe-value.ts";
import { LoopWatch, type LoopWatchOptions } from "./loop-watch.ts";
import { PortWatch } from "./port-watch.ts";
import { type Path, RESUMED, type TracedActor, type WorkflowRecord } from "./records.ts";
import type { Stopwatch } from "./stopwatch.ts";
import { VariableReader } from "./variable-reader.ts";

/** One set of actors: the run's own, or a lane's. */
export interface ActorSet {
  readonly lane: string;
  readonly loops: LoopWatch;
  /** The workers whose output is materialized, by their result document. */
  readonly writers: Map<string, Member>;
  readonly regions: readonly RegionPlan[];
  /** The region entered last, which is where its controller is. */
  region: RegionPlan | undefined;
}

export interface Member {
  readonly id: string;
  readonly set: ActorSet;
  readonly region?: RegionPlan;
  readonly worker?: WorkerPlan;
  readonly port?: PortWatch | undefined;
  readonly calls?: CallWatch | undefined;
  /** Each batch goes down every channel of a port, and is counted on this one. */
  counted?: Route;
  /** The failure of its latest call, once recorded, and the reading of the variables that it left. */
  failure?: { readonly reading: PromiseLike<void> | void } | undefined;
}

interface Options extends Pick<LoopWatchOptions, "queue" | "onPhase"> {
  readonly clock: Stopwatch;
  /** An operator has kept the thread for so long, in these iterations. */
  readonly onKept: (loops: readonly string[], path: Path, ms: number) => void;
  /** A worker is about to call its operator. */
  readonly onCall: (worker: string) => void;
}

export class ActorWatch {
  readonly #options: Options;
  readonly #members = new Map<string, Member>();
  readonly #calls = new WeakMap<Role, CallWatch>();
  readonly #variables = new VariableReader();
  #nests = new Map<string, readonly string[]>();
  #read = new Set<string>();

  constructor(options: Options) {
    this.#options = options;
  }

  get(id: string): Member | undefined {
    return this.#members.get(id);
  }

  /** The worker of this operator that is in these iterations, in whichever lane. */
  workerAt(operator: string, path: Path): Member | undefined {
    for (const member of this.#members.values()) {
      if (member.port && member.worker?.id === operator && (pathOf(member) ?? []).join() === path.join())
        return member;
    }
    return undefined;
  }

  planned({ loops, links }: WorkflowRecord): void {
    this.#read = new Set(links.map(({ from }) => from));
    this.#nests = new Map(loops.map(({ start, nest }) => [start, nest]));
  }

  /** `wrap` may put another watcher around this one. */
  watchRole(role: Role, wrap: (role: Role) => Role): Role {
    const calls = new CallWatch(role, this.#options.clock);
    const wrapped = wrap(calls.role);
    this.#calls.set(wrapped, calls);
    return wrapped;
  }

  scheduled({ regions }: Schedule, lane: string, first: Iteration | undefined): void {
    const dealt = first?.loop;
    const loops = new LoopWatch({
      ...this.#options,
      lane,
      first,
      nests: this.#nests,
      variables: this.#variables,
    });
    const set: ActorSet = { lane, loops, writers: new Map(), regions, region: undefined };
    const actors: TracedActor[] = [];
    const add = (kind: TracedActor["kind"], member: Member, of: readonly WorkerPlan[]): void => {
      const operators = [...new Set(of.map(({ operator }) => operator))];
      if (!this.#members.has(member.id)) actors.push({ id: member.id, kind, lane, operators });
      this.#members.set(member.id, member);
    };
    add("controller", { id: `${lane}controller`, set }, []);
    for (const region of regions) {
      add("coordinator", { id: `${lane}coordinator:${region.id}`, set, region }, region.workers);
      for (const worker of region.workers) add("worker", this.#enrol(set, region, worker, dealt), [worker]);
    }
    if (actors.length > 0) this.#options.queue.push({ type: "actors", actors });
  }

  /** The workers of a region. */
  workersOf({ lane }: ActorSet, { workers }: RegionPlan): Member[] {
    return workers.flatMap(({ id }) => this.#members.get(`${lane}worker:${id}`) ?? []);
  }

  emitted(member: Member, batch: RecordBatch): void {
    if (member.port) this.#options.queue.push(member.port.add(batch, pathOfRows(member)));
  }

  startsAfresh(member: Member): void {
    const record = member.port?.reset(pathOfRows(member));
    if (record) this.#options.queue.push(record);
  }

  /** The regions before this position have run, and so may all of the loop that it is in. */
  resumed({ position, reentry }: Checkpoint): void {
    const set = this.#members.get("controller")?.set;
    if (!set) return;
    const { queue } = this.#options;
    const current = set.regions[position]?.loops[0];
    const earlier = set.regions.filter(
      ({ loops }, at) => at < position || (current !== undefined && loops[0] === current),
    );
    queue.push({ type: "warning", message: RESUMED });
    for (const { port } of earlier.flatMap((region) => this.workersOf(set, region)))
      if (port) queue.push(port.resumed());
    for (const loop of new Set(earlier.flatMap(({ loops }) => loops.slice(0, 1))))
      if (loop !== current) set.loops.note(loop, "over");
    const next = loopStartOf(set.regions[position]);
    if (!reentry || next === undefined) return;
    // The run may wait, paused, before it enters. That is when its variables are looked at and edited.
    set.loops.enter(next, reentry);
    set.loops.note(next, "stopped");
  }

  /**
   * Heard as the operator throws, as a breakpoint holds the failure back, and with the worker's report; a timeout
   * has only the last two. Gives a promise if variables are still being read.
   */
  failed(member: Member, cause: unknown): PromiseLike<void> | void {
    // A lane's failure reaches the loop around it in whichever iteration that has got to.
    if (member.failure || cause instanceof FailureElsewhere) return member.failure?.reading;
    const { id: actor, set, region, worker, calls } = member;
    // Each of several workers gets only some of the rows.
    const isShared = region?.workers.some((each) => each !== worker && each.operator === worker?.operator);
    const row =
      cause instanceof SnippetError && cause.row !== undefined
        ? calls?.rowAt(cause.row, isShared ? undefined : rowsBefore.get(cause))
        : undefined;
    if (row && isShared) delete row.index;
    const reason = clipError(runErrorFrom({ cause }).reason);
    this.#options.queue.push({ type: "threw", actor, path: pathOf(member), reason, row });
    const loop = region?.loops.at(-1);
    member.failure = { reading: loop === undefined ? undefined : set.loops.failed(loop) };
    return member.failure.reading;
  }

  #enrol(set: ActorSet, region: RegionPlan, worker: WorkerPlan, dealt: string | undefined): Member {
    const { queue, onCall, onKept } = this.#options;
    const id = `${set.lane}worker:${worker.id}`;
    // A lane's ids come back with each entry into its loop.
    const port = this.#members.get(id)?.port ?? new PortWatch(id);
    const calls = this.#calls.get(worker.role);
    const [{ kind }, loop = ""] = [worker.role, region.loops.at(-1)];
    // Outside its lanes, a concurrent loop's Loop Start hands on what the body made, not what the body was given.
    const handsOn = !calls && kind === "loopStart" && loop !== dealt;
    const member: Member = { id, set, region, worker, port: handsOn ? undefined : port, calls };
    if (worker.output) set.writers.set(worker.output.result, member);
    if (!calls) return member;

    const isUnread = !worker.output && worker.id === worker.operator && !this.#read.has(worker.id);
    calls.listener = {
      called: () => {
        onCall(id);
        member.failure = undefined;
        queue.push({ type: "called", actor: id, path: pathOf(member) });
      },
      kept: (ms) => onKept(region.loops, pathOf(member) ?? [], ms),
      returned: (ms) => queue.push({ type: "returned", actor: id, ms }),
      advanced: (held) => set.loops.advanced(loop, held),
      threw: (cause) => void this.failed(member, cause),
      emitted: isUnread ? (batch) => this.emitted(member, batch) : undefined,
    };
    return member;
  }
}

export function pathOf({ set, region }: Member): Path | undefined {
  const loop = region?.loops.at(-1);
  return loop === undefined ? undefined : set.loops.pathOf(loop);
}

function pathOfRows(member: Member): Path | undefined {
  const path = pathOf(member)?.slice(0, member.worker?.role.kind === "loopEnd" ? -1 : undefined);
  return path?.length ? path : undefined;
}

export function loopStartOf(region: RegionPlan | undefined): string | undefined {
  return region?.workers.find(({ role }) => role.kind === "loopStart")?.operator;
}
