import type { Awaitable } from "../../../actors/awaitable.ts";
import { fatal } from "../../../actors/fatal.ts";
import type { Report } from "./embed.ts";
import type { Interpreter, Message } from "./protocol.ts";

const NOTHING: Message = { text: "", buffers: [] };
/** A signal can be lost, or come when no snippet is running, and a snippet can catch it. */
const SIGNAL_EVERY_MS = 250;
const MOST_SIGNALS = 20;
const LONGEST_LINE = 65_536;

/** What all interpreters share: they report that they are ready, what they print, their replies and their death. */
export abstract class RemoteInterpreter implements Interpreter {
  abstract readonly arrow: boolean;
  readonly ready: Promise<void>;
  print: (text: string) => void = () => {};
  /** A secret is blanked in whole lines. */
  #unfinishedLine = "";
  #death: Error | undefined;
  #signals: ReturnType<typeof setInterval> | undefined;
  #stopped: Promise<void> | undefined;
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

  interrupt(): void {
    if (!this.#awaited || this.#signals) return;
    let sent = 1;
    this.signal();
    this.#signals = setInterval(() => {
      if (sent++ < MOST_SIGNALS) return this.signal();
      const waited = `${(SIGNAL_EVERY_MS * MOST_SIGNALS) / 1000} s`;
      this.receive({
        fatal: `Python could not be interrupted within ${waited}, so it was ended`,
      });
      void this.stop();
    }, SIGNAL_EVERY_MS);
  }

  stop(): Promise<void> {
    this.receive({ fatal: "Python was stopped" });
    this.hold(true);
    return (this.#stopped ??= this.terminate());
  }

  abstract hold(open: boolean): void;
  /** Gives the reply if it came at once. */
  protected abstract send(request: Message): Message | undefined;
  /** Has dalsegno/interrupts.py raise an exception in the snippet that is running, if that can be done here. */
  protected abstract signal(): void;
  protected abstract terminate(): Promise<void>;

  protected receive(report: Report): void {
    if (this.#death) return;
    if ("print" in report) return this.#printLines(report.print);
    this.#finishLine();
    const awaited = this.#awaited;
    this.#awaited = undefined;
    clearInterval(this.#signals);
    this.#signals = undefined;
    this.hold(false);
    if (!("fatal" in report)) return awaited?.resolve("reply" in report ? report.reply : NOTHING);
    this.#death = fatal(new Error(report.fatal));
    awaited?.reject(this.#death);
  }

  #printLines(text: string): void {
    const end = Math.max(text.lastIndexOf("\n"), text.lastIndexOf("\r")) + 1;
    this.#unfinishedLine += text.slice(0, end);
    if (end > 0 || this.#unfinishedLine.length > LONGEST_LINE) this.#finishLine();
    this.#unfinishedLine += text.slice(end);
  }

  #finishLine(): void {
    const text = this.#unfinishedLine;
    this.#unfinishedLine = "";
    if (text) this.print(text);
  }
}
