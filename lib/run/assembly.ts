// Puts one set of actors together, for a run or for a lane: gives the outlined workers their operators, and starts them.
import type { RegionPlan, Role, Schedule, WorkerPlan } from "../../actors/schedule.ts";
import { type Actors, type ActorsOptions, startActors } from "../../actors/start-actors.ts";
import type { DocumentStore } from "../../actors/store.ts";
import { concurrencyOf } from "../workflow/concurrency.ts";
import { type Graph, lookUp } from "../workflow/graph.ts";
import type { RegionOutline, WorkerOutline } from "../workflow/plan/outline-regions.ts";
import type { Plan } from "../workflow/plan/plan-graph.ts";
import { AdaptedOperator } from "./adapt-operator.ts";
import type { Hosts } from "./hosts.ts";
import { Lifetime } from "./lifetime.ts";
import { Loop } from "./loops/loop.ts";
import type { Reporter } from "./reporter.ts";
import { SharedValues } from "./shared-values.ts";
import { everyNth, spreadOverWorkers } from "./spread-over-workers.ts";
import { Tally } from "./tally.ts";
import type { Watcher } from "./watcher.ts";
import { type Clock, realClock } from "../../actors/clock.ts";
import type { OperatorDefinition } from "../operators/define-operator.ts";
import type { Variables } from "../snippets/host.ts";
import { isAsk } from "../workflow/asking.ts";
import { laterAsks } from "../workflow/plan/later-asks.ts";
import { readerGate } from "./attempts/gates.ts";
import { type Rates, ratesOf } from "./attempts/rates.ts";
import { supervise } from "./attempts/supervise.ts";
import type { InputRows } from "../tables/input-batches.ts";
import { AskGate } from "./questions/ask-gate.ts";
import type { Asker } from "./questions/questions.ts";
import type { Breakpoints } from "./steering/breakpoints.ts";
import { Streams } from "./streams.ts";
import type { Operator } from "../../actors/operator.ts";
import type { FileLedger } from "../files/file-ledger.ts";
import { limitedSources } from "../workflow/limited-sources.ts";
import { stopEarly, type Wrap } from "./stop-early.ts";
import { wideningInputOf } from "../workflow/plan/widening.ts";
import { settleTypes } from "./settle-types.ts";

export type KernelOptions = Pick<
  ActorsOptions,
  "transport" | "clock" | "channelCapacity" | "warm" | "inspect"
>;

export interface AssemblyOptions {
  readonly graph: Graph;
  readonly plan: Plan;
  readonly parameters: Variables;
  readonly hosts: Hosts;
  readonly files: FileLedger;
  readonly reporter: Reporter;
  readonly lifetime: Lifetime;
  /** A lane elsewhere is given those of these that reach there. */
  readonly inputOf?: (operator: string) => InputRows;
  readonly questions?: Asker | undefined;
  readonly rates?: Rates | undefined;
  readonly streams?: Streams | undefined;
  readonly breakpoints?: Breakpoints | undefined;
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
  readonly parameters: Variables;
  readonly inputOf: (operator: string) => InputRows;
  readonly questions: Asker;
  readonly rates: Rates;
  readonly streams: Streams;
  readonly breakpoints: Breakpoints | undefined;
  readonly clock: Clock;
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
    ({
      parameters: this.parameters,
      inputOf: this.inputOf = () => [],
      breakpoints: this.breakpoints,
    } = options);
    this.clock = options.kernel?.clock ?? realClock;
    this.questions = options.questions ?? { ask: () => "park" };
    this.rates = options.rates ?? ratesOf(this.graph, this.clock);
    this.streams = options.streams ?? new Streams();
    const { nodes, ends } = this.graph;
    for (const [start, end] of ends) {
      this.loops.set(start, new Loop(lookUp(nodes, start), lookUp(nodes, end), this));
    }
  }

  /** With counts, loops and a lifetime of its own. */
  forLane(own: Partial<AssemblyOptions> = {}): Assembly {
    const options = {
      ...this.#options,
      rates: this.rates,
      streams: undefined,
      lifetime: new Lifetime(),
      ...own,
    };
    return new Assembly(options, this.shared);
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
    const early = stopEarly(
      given.size > 0 ? [] : limitedSources(this.graph),
      this.parameters,
      (node) =>
        new AdaptedOperator(node, node.definition as OperatorDefinition, this, {
          counted: false,
          abandonable: false,
        }),
    );
    const regions = outline.flatMap((region) => {
      const loop = region.loops.slice(depth + 1).find(concurrent);
      if (loop === undefined) {
        return {
          ...region,
          workers: region.workers.flatMap((worker) => this.#workersFor(worker, given, early.get(worker.id))),
        };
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

  #workersFor(
    worker: WorkerOutline,
    given: ReadonlyMap<string, Role>,
    early: Wrap | undefined,
  ): WorkerPlan[] {
    const node = lookUp(this.graph.nodes, worker.id);
    const { id, definition, properties } = node;
    const wrap = (role: Role): Role => this.watcher.wrapRole?.(role, id) ?? role;
    if ("role" in definition) {
      const loop = lookUp(this.loops, lookUp(this.graph.nests, id).at(-1) ?? id);
      const role = given.get(id) ?? wrap({ kind: definition.role, operator: loop });
      const gate = definition.role === "loopStart" ? readerGate(loop.streams) : undefined;
      return [{ ...worker, role, ...supervise(node, this, gate) }];
    }
    const asking = isAsk(node)
      ? new AskGate([node, ...laterAsks(this.graph, this.plan, id)], this.questions)
      : undefined;
    // Which of several workers failed first would be a matter of chance.
    const abandonable = node.policy !== undefined || worker.skipsTo !== undefined;
    const widening = early ? undefined : wideningInputOf(this.graph, this.plan, node);
    const around = early ?? (widening && ((operator: Operator) => settleTypes(operator, widening)));
    const count =
      definition.takesWorkers && !abandonable && !widening ? Number(properties["workers"] ?? 1) : 1;
    const operators = Array.from(
      { length: count },
      (_, turn) =>
        new AdaptedOperator(
          node,
          (asking?.definition as OperatorDefinition | undefined) ?? definition,
          this,
          { counted: turn === 0, abandonable },
        ),
    );
    const workers = operators.map((operator, turn) => {
      const role = wrap({ kind: "operator", operator: around?.(operator) ?? operator });
      const own =
        count > 1
          ? everyNth(role.operator as Operator, turn, count, (batch) => operator.countRows(batch))
          : undefined;
      return {
        ...supervise(node, this, asking, operator),
        role: own ? { kind: "operator" as const, operator: own } : role,
      };
    });
    return count > 1
      ? spreadOverWorkers(worker, workers, this.graph)
      : workers.map((only) => ({ ...worker, ...only }));
  }
}
