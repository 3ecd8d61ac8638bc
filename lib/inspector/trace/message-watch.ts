// Sees every message and every use of the store, and works out which iteration each belongs to.
import type { RecordBatch } from "apache-arrow";
import type { Message, StampedState } from "../../../actors/messages.ts";
import type { RegionPlan, Role, Schedule, WorkerPlan } from "../../../actors/schedule.ts";
import type { Route, Transport } from "../../../actors/transport.ts";
import { FailureElsewhere } from "../../run/run-error.ts";
import { type Content, describeMessage } from "./describe-message.ts";
import type { MessageRecord, Path, TracedActor, WorkflowRecord } from "./records.ts";
import { LoopWatch } from "./loop-watch.ts";
import { PortWatch } from "./port-watch.ts";
import type { RecordQueue } from "./record-queue.ts";
import type { Tap } from "./tap-role.ts";
import { VariableReader } from "./variable-reader.ts";

/** One set of actors: the run's own, or a lane's. */
interface ActorSet {
  readonly lane: string;
  readonly loops: LoopWatch;
  /** The workers whose output is materialized, by their result document. */
  readonly writers: Map<string, Member>;
  readonly firstRegion: RegionPlan | undefined;
  /** The region entered last, which is where its controller is. */
  region: RegionPlan | undefined;
}

interface Member {
  readonly set: ActorSet;
  readonly region?: RegionPlan;
  readonly worker?: WorkerPlan;
  readonly port?: PortWatch;
  /** Each batch goes down every channel of a port, and is counted on this one. */
  counted?: Route;
}

const RESUMED = "This run was resumed from its store. Messages, rows and plots are only those since then.";

/** Python may be busy with another snippet, which a failure must not wait out. */
const PATIENCE_MS = 5000;

export class MessageWatch {
  readonly taps = new WeakMap<Role, Tap>();
  readonly #queue: RecordQueue;
  #startedAt = 0;
  readonly #members = new Map<string, Member>();
  readonly #variables = new VariableReader();
  #nests = new Map<string, readonly string[]>();
  #read = new Set<string>();
  #count = 0;

  constructor(queue: RecordQueue) {
    this.#queue = queue;
  }

  planned({ loops, links }: WorkflowRecord): void {
    this.#read = new Set(links.map(({ from }) => from));
    this.#startedAt = performance.now();
    this.#nests = new Map(loops.map(({ start, nest }) => [start, nest]));
  }

  scheduled({ regions }: Schedule, lane: string): void {
    const dealt = lane === "" ? undefined : loopStartOf(regions[0]);
    const loops = new LoopWatch({
      lane,
      dealt,
      nests: this.#nests,
      queue: this.#queue,
      variables: this.#variables,
    });
    const set: ActorSet = { lane, loops, writers: new Map(), firstRegion: regions[0], region: undefined };
    const actors: TracedActor[] = [];
    const add = (kind: TracedActor["kind"], id: string, member: Member, of: readonly WorkerPlan[]): void => {
      if (!this.#members.has(id)) {
        actors.push({ id, kind, lane, operators: [...new Set(of.map(({ operator }) => operator))] });
      }
      this.#members.set(id, member);
    };
    add("controller", `${lane}controller`, { set }, []);
    for (const region of regions) {
      add("coordinator", `${lane}coordinator:${region.id}`, { set, region }, region.workers);
      for (const worker of region.workers) {
        const id = `${lane}worker:${worker.id}`;
        // A lane's ids come back with each entry into its loop.
        const port = this.#members.get(id)?.port ?? new PortWatch(id);
        const member = { set, region, worker, port };
        const tap = this.taps.get(worker.role);
        if (worker.output) set.writers.set(worker.output.result, member);
        else if (tap && worker.id === worker.operator && !this.#read.has(worker.id)) {
          tap.see = (batch) => this.#add(member, batch);
        }
        add("worker", id, member, [worker]);
      }
    }
    if (actors.length > 0) this.#queue.push({ type: "actors", actors });
  }

  /**
   * A transport that delivers as the given one does. A message is recorded as it arrives. A failure stops
   * Python, so with `mayWait` word of it waits until the variables that it left are read.
   */
  around(transport: Transport, mayWait: boolean): Transport {
    return {
      send: (delivery) => {
        const { route, message } = delivery;
        const reading = this.#sent(route, message);
        const deliver = (): void => {
          this.#arrived(route, message);
          delivery.deliver();
        };
        if (reading && mayWait) afterwards(reading, () => transport.send({ route, message, deliver }));
        else transport.send({ route, message, deliver });
      },
    };
  }

  record(from: string, to: string, content: Content): void {
    this.#queue.push(this.#describe(from, to, content));
  }

  #describe(from: string, to: string, content: Content): MessageRecord {
    const [sender, receiver] = [this.#members.get(from), this.#members.get(to)];
    const set = (sender ?? receiver)?.set;
    const region = sender?.region ?? receiver?.region ?? set?.region;
    const loop = content.name === "terminate" ? undefined : region?.loops.at(-1);
    return {
      type: "message",
      number: ++this.#count,
      time: Math.round((performance.now() - this.#startedAt) * 10) / 10,
      from,
      to,
      ...content,
      loop,
      path: loop === undefined ? undefined : set?.loops.pathOf(loop),
    };
  }

  /** A worker has emitted or read these states. */
  sawStates(actor: string, states: readonly StampedState[]): void {
    const member = this.#members.get(actor);
    if (member?.worker) for (const state of states) member.set.loops.learn(state);
  }

  /** A result document is created, or has a batch appended. */
  wrote(actor: string, uri: string, batch: RecordBatch | undefined): void {
    const writer = this.#members.get(actor)?.set.writers.get(uri);
    if (batch) this.#add(writer, batch);
    else this.#reset(writer);
  }

  #sent(route: Route, message: Message): PromiseLike<void> | void {
    const sender = this.#members.get(route.from);
    if (!sender?.worker) return;
    const { set, region, worker } = sender;
    const loop = region?.loops.at(-1);
    if (message.type === "state") set.loops.learn(message.state);
    else if (message.type === "data") {
      if (!worker.output && (sender.counted ??= route) === route) this.#add(sender, message.batch);
    } else if (loop === undefined) return;
    else if (message.type === "failed") {
      // A lane's failure reaches the loop around it in whichever iteration that has got to.
      if (!(message.failure.cause instanceof FailureElsewhere)) return set.loops.failed(loop);
    } else if (message.type === "workerCompleted") {
      if (message.ending) set.loops.endCompleted(loop, message.ending);
      else if (worker.role.kind === "loopStart") set.loops.startCompleted(loop);
    }
  }

  #arrived({ from, to }: Route, message: Message): void {
    const receiver = this.#members.get(to);
    if (message.type !== "enter" || !receiver) return this.record(from, to, describeMessage(message));

    // Entering Loop Start's region is the first message of the new iteration, and comes before word of it.
    const { set, region } = receiver;
    const loop = loopStartOf(region);
    const slot = this.#queue.reserve();
    if (!set.region && (region !== set.firstRegion || message.reentry))
      this.#queue.push({ type: "warning", message: RESUMED });
    set.region = region;
    if (loop !== undefined) set.loops.enter(loop, message.reentry);
    slot.records.push(this.#describe(from, to, describeMessage(message)));
    this.#queue.close(slot);
    for (const { id, output } of region?.workers ?? []) {
      if (!output) this.#reset(this.#members.get(`${set.lane}worker:${id}`));
    }
  }

  #add(member: Member | undefined, batch: RecordBatch): void {
    if (member?.port) this.#queue.push(member.port.add(batch, pathOfRows(member)));
  }

  #reset(member: Member | undefined): void {
    const record = member?.port?.reset(pathOfRows(member));
    if (record) this.#queue.push(record);
  }
}

function afterwards(work: PromiseLike<void>, next: () => void): void {
  let timer: NodeJS.Timeout;
  const impatience = new Promise((resolve) => (timer = setTimeout(resolve, PATIENCE_MS)));
  void Promise.race([work, impatience]).then(() => {
    clearTimeout(timer);
    next();
  });
}

function pathOfRows({ set, region, worker }: Member): Path | undefined {
  const loop = region?.loops.at(worker?.role.kind === "loopEnd" ? -2 : -1);
  return loop === undefined ? undefined : set.loops.pathOf(loop);
}

function loopStartOf(region: RegionPlan | undefined): string | undefined {
  return region?.workers.find(({ role }) => role.kind === "loopStart")?.operator;
}
