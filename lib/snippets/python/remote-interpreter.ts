import type { Awaitable } from "../../../actors/awaitable.ts";
import type { Report } from "./embed.ts";
import type { Interpreter, Message } from "./protocol.ts";

const NOTHING: Message = { text: "", buffers: [] };

/** What all interpreters share: they report that they are ready, what they print, their replies and their death. */
export abstract class RemoteInterpreter implements Interpreter {
  abstract readonly arrow: boolean;
  readonly ready: Promise<void>;
  print: (text: string) => void = () => {};
  #death: Error | undefined;
  #awaited: { resolve(reply: Message): void; reject(error: Error): void } | undefined;

  constructor() {
    this.ready = new Promise((resolve, reject) => (this.#awaited = { resolve: () => resolve(), reject }));
  }

  get alive(): boolean {
    return !this.#death;
  }

  call(request: Message): Awaitable<Message> {
    if (this.#death) throw this.#death;
    const reply = this.send(request);
    if (reply) return reply;
    this.hold(true);
    return new Promise((resolve, reject) => (this.#awaited = { resolve, reject }));
  }

  stop(): Promise<void> {
    this.receive({ fatal: "Python was stopped" });
    this.hold(true);
    return this.terminate();
  }

  abstract hold(open: boolean): void;
  /** Gives the reply if it came at once. */
  protected abstract send(request: Message): Message | undefined;
  protected abstract terminate(): Promise<void>;

  protected receive(report: Report): void {
    if (this.#death) return;
    if ("print" in report) return this.print(report.print);
    const awaited = this.#awaited;
    this.#awaited = undefined;
    this.hold(false);
    if (!("fatal" in report)) return awaited?.resolve("reply" in report ? report.reply : NOTHING);
    this.#death = new Error(report.fatal);
    awaited?.reject(this.#death);
  }
}
