// Sees every message and every use of the store, and what each says about loops, rows and failures.
import type { RecordBatch } from "apache-arrow";
import type { Message, StampedState } from "../../../actors/messages.ts";
import { queueTransport } from "../../../actors/queue-transport.ts";
import type { Delivery, Route, Transport } from "../../../actors/transport.ts";
import { Traffic } from "../../run/intercept.ts";
import { type ActorWatch, loopStartOf } from "./actor-watch.ts";
import { type Content, describeMessage } from "./describe-message.ts";
import type { RecordQueue } from "./record-queue.ts";
import type { MessageRecord } from "./records.ts";
import type { Stopwatch } from "./stopwatch.ts";

/** Python may be busy with another snippet, which a failure must not wait out. */
const PATIENCE_MS = 5000;

export class MessageWatch {
  readonly #queue: RecordQueue;
  readonly #actors: ActorWatch;
  readonly #clock: Stopwatch;
  #count = 0;

  constructor(queue: RecordQueue, actors: ActorWatch, clock: Stopwatch) {
    this.#queue = queue;
    this.#actors = actors;
    this.#clock = clock;
  }

  /**
   * Records the given traffic, or else makes its own. A failure stops Python, so its own holds word of one back until
   * the variables that it left are read.
   */
  watch(given: Transport | undefined, onSend: (route: Route, message: Message) => void): Transport {
    const numbers = new WeakMap<Delivery, number>();
    const queue = queueTransport();
    let reading: PromiseLike<void> | void;
    const holding: Transport = {
      send: (delivery) => (reading ? afterwards(reading, () => queue.send(delivery)) : queue.send(delivery)),
    };
    const traffic = given instanceof Traffic ? given : new Traffic(given ?? holding);
    traffic.messages$.subscribe(({ type, delivery }) => {
      const { route, message } = delivery;
      if (type === "delivered") return this.#queue.push({ type: "arrived", number: numbers.get(delivery)! });
      numbers.set(delivery, this.#send(route, message));
      onSend(route, message);
      reading = this.#learnFrom(route, message);
    });
    return traffic;
  }

  record(from: string, to: string, content: Content): void {
    this.#queue.push(this.#describe(from, to, content));
  }

  /** A worker has emitted or read these states. */
  sawStates(actor: string, states: readonly StampedState[]): void {
    const member = this.#actors.get(actor);
    if (member?.worker) for (const state of states) member.set.loops.learn(state);
  }

  /** A result document is created, or has a batch appended. */
  wrote(actor: string, uri: string, batch: RecordBatch | undefined): void {
    const writer = this.#actors.get(actor)?.set.writers.get(uri);
    if (writer && batch) this.#actors.emitted(writer, batch);
    else if (writer) this.#actors.startsAfresh(writer);
  }

  #describe(from: string, to: string, content: Content): MessageRecord {
    const [sender, receiver] = [this.#actors.get(from), this.#actors.get(to)];
    const set = (sender ?? receiver)?.set;
    const region = sender?.region ?? receiver?.region ?? set?.region;
    const loop = content.name === "terminate" ? undefined : region?.loops.at(-1);
    const path = loop === undefined ? undefined : set?.loops.pathOf(loop);
    return {
      type: "message",
      number: ++this.#count,
      time: this.#clock.since(),
      from,
      to,
      ...content,
      loop,
      path,
    };
  }

  /** Records a message, and gives its number. */
  #send({ from, to }: Route, message: Message): number {
    const { set, region } = this.#actors.get(to) ?? {};
    if (message.type === "state") this.sawStates(from, [message.state]);
    if (message.type !== "enter" || !set || !region) {
      this.record(from, to, describeMessage(message));
      return this.#count;
    }
    // Entering Loop Start's region is the first message of the new iteration, and comes before word of it.
    const slot = this.#queue.reserve();
    set.region = region;
    const loop = loopStartOf(region);
    if (loop !== undefined) set.loops.enter(loop, message.reentry);
    const record = this.#describe(from, to, describeMessage(message));
    slot.records.push(record);
    this.#queue.close(slot);
    for (const member of this.#actors.workersOf(set, region)) {
      if (!member.worker?.output) this.#actors.startsAfresh(member);
    }
    return record.number;
  }

  /** Gives a promise if variables are still being read. */
  #learnFrom(route: Route, message: Message): PromiseLike<void> | void {
    const [sender, receiver] = [this.#actors.get(route.from), this.#actors.get(route.to)];
    // An attempt can time out before its first call, while it waits for an answer.
    if (message.type === "initialize" && receiver) receiver.failure = undefined;
    if (!sender?.worker) return;
    const { set, region, worker } = sender;
    const loop = region?.loops.at(-1);
    if (message.type === "failed") return this.#actors.failed(sender, message.failure.cause);
    if (message.type === "data" && !worker.output && (sender.counted ??= route) === route) {
      this.#actors.emitted(sender, message.batch);
    } else if (message.type === "workerCompleted" && loop !== undefined) {
      if (message.ending) set.loops.endCompleted(loop, message.ending);
      else if (worker.role.kind === "loopStart") set.loops.startCompleted(loop);
    }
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
