// Puts one set of actors together, for a run or for a lane: gives the outlined workers their operators, and starts them.
import type { RegionPlan, Role, Schedule, WorkerPlan } from "../../actors/schedule.ts";
import { type Actors, type ActorsOptions, startActors } from "../../actors/start-actors.ts";
import type { DocumentStore } from "../../actors/store.ts";
import { concurrencyOf } from "../workflow/concurrency.ts";
import { type Graph, lookUp } from "../workflow/graph.ts";
import type { RegionOutline, WorkerOutline } from "../workflow/plan/outline-regions.ts";
import type { Plan } from "../workflow/plan/plan-graph.ts";
import type { Hosts } from "./hosts.ts";
import { Lifetime } from "./lifetime.ts";
import { Loop } from "./loops/loop.ts";
import type { Reporter } from "./reporter.ts";
import { SharedValues } from "./shared-values.ts";
import { Tally } from "./tally.ts";
import type { Watcher } from "./watcher.ts";
import { type Clock, realClock } from "../../actors/clock.ts";
import type { LoopDefinition } from "../operators/define-operator.ts";
import type { Variables } from "../snippets/host.ts";
import { readerGate } from "./attempts/gates.ts";
import type { Ledger } from "../steps/ledger.ts";
import { RunLedger } from "../steps/run-ledger.ts";
import { supervise } from "./attempts/supervise.ts";
import type { InputRows } from "../tables/input-batches.ts";
import type { Asker } from "./questions/asking.ts";
import type { Breakpoints } from "./steering/breakpoints.ts";
import { Streams } from "./streams.ts";
import type { FileLedger } from "../files/file-ledger.ts";
import { limitedSources } from "../workflow/limited-sources.ts";
import { stopEarly } from "./stop-early.ts";
import { operatorWorkers } from "./operator-workers.ts";

export type KernelOptions = Pick<
  ActorsOptions,
  "transport" | "clock" | "channelCapacity" | "warm" | "inspect" | "onRest"
>;

/** What a run decides or tells in one place. A lane on its thread has these very objects, and others stand-ins. */
export interface Channel {
  readonly files: FileLedger;
  readonly reporter: Reporter;
  readonly questions: Asker;
  readonly ledger: Ledger;
  readonly streams: Streams;
  readonly breakpoints: Breakpoints | undefined;
}

export interface AssemblyOptions extends Partial<Channel> {
  readonly graph: Graph;
  readonly plan: Plan;
  readonly parameters: Variables;
  readonly hosts: Hosts;
  readonly files: FileLedger;
  readonly reporter: Reporter;
  readonly lifetime: Lifetime;
  readonly inputOf?: (operator: string) => InputRows;
  readonly hasJournal?: boolean | undefined;
  readonly kernel?: KernelOptions | undefined;
  readonly watcher?: Watcher | undefined;
}

/** Makes the one region that stands for a concurrent loop. */
export type ConcurrentRegion = (loop: string, inside: readonly RegionOutline[]) => RegionPlan;

export class Assembly implements Channel {
  readonly graph: Graph;
  readonly plan: Plan;
  readonly hosts: Hosts;
  readonly files: FileLedger;
  readonly reporter: Reporter;
  readonly lifetime: Lifetime;
  readonly watcher: Watcher;
  readonly parameters: Variables;
  readonly inputOf: (operator: string) => InputRows;
  readonly questions: Asker;
  readonly ledger: Ledger;
  readonly hasJournal: boolean;
  readonly streams: Streams;
  readonly breakpoints: Breakpoints | undefined;
  readonly clock: Clock;
  readonly tally = new Tally();
  /** By Loop Start id. */
  readonly loops = new Map<string, Loop>();
  /** Once they have started. */
  actors: Actors | undefined;
  readonly #options: AssemblyOptions;

  constructor(
    options: AssemblyOptions,
    readonly shared = new SharedValues(options.lifetime),
  ) {
    this.#options = options;
    ({ graph: this.graph, plan: this.plan, hosts: this.hosts, files: this.files } = options);
    ({ reporter: this.reporter, lifetime: this.lifetime, watcher: this.watcher = {} } = options);
    ({
      parameters: this.parameters,
      inputOf: this.inputOf = () => [],
      breakpoints: this.breakpoints,
    } = options);
    this.clock = options.kernel?.clock ?? realClock;
    this.questions = options.questions ?? { ask: () => "park" };
    this.ledger = options.ledger ?? new RunLedger(this.clock);
    this.hasJournal = options.hasJournal ?? false;
    this.streams = options.streams ?? new Streams();
    const { nodes, ends } = this.graph;
    for (const [start, end] of ends) {
      this.loops.set(start, new Loop(lookUp(nodes, start), lookUp(nodes, end), this));
    }
  }

  /** With counts, loops and a lifetime of its own. */
  forLane(own: Partial<Channel>): Assembly {
    return new Assembly(
      { ...this.#options, ledger: this.ledger, lifetime: new Lifetime(), ...own },
      this.shared,
    );
  }

  /** `given` holds the roles of a lane's own Loop Start and Loop End. */
  schedule(
    outline: readonly RegionOutline[],
    concurrentRegion: ConcurrentRegion,
    given: ReadonlyMap<string, Role> = new Map(),
  ): Schedule {
    const concurrent = (loop: string): boolean => !given.has(loop) && concurrencyOf(this.graph, loop) > 1;
    const depth = outline[0]?.loops.findIndex((loop) => given.has(loop)) ?? -1;
    // A lane has no sources.
    const early = stopEarly(given.size > 0 ? [] : limitedSources(this.graph), this);
    const workersOf = (worker: WorkerOutline): WorkerPlan | WorkerPlan[] => {
      const { id, definition } = lookUp(this.graph.nodes, worker.id);
      return "role" in definition
        ? this.#loopWorker(worker, definition.role, given.get(id))
        : operatorWorkers(worker, this, early.get(id));
    };
    const regions = outline.flatMap((region) => {
      const loop = region.loops.slice(depth + 1).find(concurrent);
      if (loop === undefined) return { ...region, workers: region.workers.flatMap(workersOf) };
      if (!region.workers.some(({ id }) => id === loop)) return [];
      const inside = outline.filter((each) => each.loops.includes(loop));
      return concurrentRegion(loop, inside);
    });
    return { regions, loopStartStateUris: new Map(Object.entries(this.plan.loopStartStateUris)) };
  }

  start(schedule: Schedule, documents: DocumentStore, options: Omit<ActorsOptions, "storeFor">): Actors {
    const storeFor = (actor: string): DocumentStore =>
      this.watcher.wrapDocuments?.(documents, actor) ?? documents;
    return (this.actors = startActors(schedule, { ...this.#options.kernel, ...options, storeFor }));
  }

  #loopWorker(worker: WorkerOutline, kind: LoopDefinition["role"], given: Role | undefined): WorkerPlan {
    const { id } = worker;
    const loop = lookUp(this.loops, lookUp(this.graph.nests, id).at(-1) ?? id);
    const own: Role = { kind, operator: loop };
    const gate = kind === "loopStart" ? readerGate(loop.streams) : undefined;
    const role = given ?? this.watcher.wrapRole?.(own, id) ?? own;
    return { ...worker, role, ...supervise(lookUp(this.graph.nodes, id), this, gate) };
  }
}
