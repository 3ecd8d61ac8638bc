// Puts one set of actors together, for a run or for a lane: gives the outlined workers their operators, and starts them.
import type { RegionPlan, Role, Schedule, WorkerPlan } from "../../actors/schedule.ts";
import { type Actors, type ActorsOptions, startActors } from "../../actors/start-actors.ts";
import type { DocumentStore } from "../../actors/store.ts";
import { concurrencyOf } from "../workflow/concurrency.ts";
import { type Graph, lookUp } from "../workflow/graph.ts";
import type { RegionOutline, WorkerOutline } from "../workflow/plan/outline-regions.ts";
import type { Plan } from "../workflow/plan/plan-graph.ts";
import type { FileLedger } from "../files/file-ledger.ts";
import { adaptOperator } from "./adapt-operator.ts";
import type { Hosts } from "./hosts.ts";
import { Lifetime } from "./lifetime.ts";
import { Loop } from "./loops/loop.ts";
import type { Reporter } from "./reporter.ts";
import { SharedValues } from "./shared-values.ts";
import { spreadOverWorkers } from "./spread-over-workers.ts";
import { Tally } from "./tally.ts";
import type { Watcher } from "./watcher.ts";

export type KernelOptions = Pick<ActorsOptions, "transport" | "channelCapacity" | "warm" | "inspect">;

export interface AssemblyOptions {
  readonly graph: Graph;
  readonly plan: Plan;
  readonly hosts: Hosts;
  readonly files: FileLedger;
  readonly reporter: Reporter;
  readonly lifetime: Lifetime;
  readonly kernel?: KernelOptions | undefined;
  readonly watcher?: Watcher | undefined;
}

/** Makes the one region that stands for a concurrent loop. */
export type ConcurrentRegion = (loop: string, inside: readonly RegionOutline[]) => RegionPlan;

export class Assembly {
  readonly graph: Graph;
  readonly plan: Plan;
  readonly hosts: Hosts;
  readonly files: FileLedger;
  readonly reporter: Reporter;
  readonly lifetime: Lifetime;
  readonly watcher: Watcher;
  readonly tally = new Tally();
  /** By Loop Start id. */
  readonly loops = new Map<string, Loop>();
  readonly #options: AssemblyOptions;

  constructor(
    options: AssemblyOptions,
    readonly shared = new SharedValues(options.lifetime),
  ) {
    this.#options = options;
    ({ graph: this.graph, plan: this.plan, hosts: this.hosts, files: this.files } = options);
    ({ reporter: this.reporter, lifetime: this.lifetime, watcher: this.watcher = {} } = options);
    const { nodes, ends } = this.graph;
    for (const [start, end] of ends) {
      this.loops.set(start, new Loop(lookUp(nodes, start), lookUp(nodes, end), this));
    }
  }

  /** With counts, loops and a lifetime of its own. */
  forLane(): Assembly {
    return new Assembly({ ...this.#options, lifetime: new Lifetime() }, this.shared);
  }

  /** `given` holds the roles of a lane's own Loop Start and Loop End. */
  schedule(
    outline: readonly RegionOutline[],
    concurrentRegion: ConcurrentRegion,
    given: ReadonlyMap<string, Role> = new Map(),
  ): Schedule {
    const concurrent = (loop: string): boolean => !given.has(loop) && concurrencyOf(this.graph, loop) > 1;
    const depth = outline[0]?.loops.findIndex((loop) => given.has(loop)) ?? -1;
    const regions = outline.flatMap((region) => {
      const loop = region.loops.slice(depth + 1).find(concurrent);
      if (loop === undefined) {
        return { ...region, workers: region.workers.flatMap((worker) => this.#workersFor(worker, given)) };
      }
      if (!region.workers.some(({ id }) => id === loop)) return [];
      const inside = outline.filter((each) => each.loops.includes(loop));
      return concurrentRegion(loop, inside);
    });
    return { regions, loopStartStateUris: new Map(Object.entries(this.plan.loopStartStateUris)) };
  }

  start(schedule: Schedule, documents: DocumentStore, options: Omit<ActorsOptions, "storeFor">): Actors {
    const storeFor = (actor: string): DocumentStore =>
      this.watcher.wrapDocuments?.(documents, actor) ?? documents;
    return startActors(schedule, { ...this.#options.kernel, ...options, storeFor });
  }

  #workersFor(worker: WorkerOutline, given: ReadonlyMap<string, Role>): WorkerPlan[] {
    const node = lookUp(this.graph.nodes, worker.id);
    const { id, definition, properties } = node;
    const wrap = (role: Role): Role => this.watcher.wrapRole?.(role, id) ?? role;
    if ("role" in definition) {
      const loop = lookUp(this.loops, lookUp(this.graph.nests, id).at(-1) ?? id);
      return [{ ...worker, role: given.get(id) ?? wrap({ kind: definition.role, operator: loop }) }];
    }
    const roleFor = (counted: boolean): Role =>
      wrap({ kind: "operator", operator: adaptOperator(node, definition, this, counted) });
    const count = definition.takesWorkers ? Number(properties["workers"] ?? 1) : 1;
    return count > 1
      ? spreadOverWorkers(worker, count, roleFor, this.graph)
      : [{ ...worker, role: roleFor(true) }];
  }
}
