// Sends pause, step, resume and cancel to the controller, and keeps the promises that wait for its next pause.
// They may be called at any time and in any number, before the actors exist too.
import type { ClientToController } from "../../../actors/messages.ts";
import type { RunEvent } from "../events.ts";
import { ownContext } from "./own-context.ts";

export type Status = "running" | "pausing" | "paused" | "over";

export class Remote {
  /** The latest command from before there were actors, for them to start with. */
  first: ClientToController | undefined;
  /** Whoever steers the run, it goes on in the context of the one who started it. */
  readonly inContext = ownContext();
  readonly #emit: (event: RunEvent) => void;
  #tell = (message: ClientToController): void => void (this.first = message);
  #status: Status = "running";
  #reason: string | undefined;
  readonly #untilPaused: (() => void)[] = [];
  /** Ends a wait that a pause must not have to sit out. */
  onPausing: (() => void) | undefined;
  readonly #untilResumed: (() => void)[] = [];
  /** Steps that wait for the pause before them. */
  readonly #steps: { readonly loop: string | undefined; readonly done: () => void }[] = [];

  constructor(emit: (event: RunEvent) => void) {
    this.#emit = (event) => this.inContext(() => emit(event));
  }

  get status(): Status {
    return this.#status;
  }

  attach(tell: (message: ClientToController) => void): void {
    this.#tell = (message) => this.inContext(() => tell(message));
  }

  tell(message: ClientToController): void {
    this.#tell(message);
  }

  pause(): Promise<void> {
    if (this.#status === "over") return Promise.resolve();
    if (this.#status === "running") this.#status = "pausing";
    this.#untilPaused.push(...this.#steps.splice(0).map(({ done }) => done));
    this.#tell({ type: "pause" });
    this.onPausing?.();
    return new Promise((done) => this.#untilPaused.push(done));
  }

  /** Pauses, and settles when the run is told to go on. */
  breakFor(reason: string): Promise<void> {
    this.#reason ??= reason;
    void this.pause();
    return new Promise((done) => this.#untilResumed.push(done));
  }

  step(loop: string | undefined): Promise<void> {
    if (this.#status === "over") return Promise.resolve();
    return new Promise((done) => {
      this.#steps.push({ loop, done });
      this.#takeStep();
    });
  }

  resume(): void {
    if (this.#status === "over" || (this.#status !== "paused" && this.#untilPaused.length === 0)) return;
    this.#goOn({ type: "resume" });
    this.#settle();
  }

  /** The controller is paused, and has taken every command. */
  onPaused(): void {
    const [was, reason] = [this.#status, this.#reason];
    this.#status = "paused";
    for (const done of this.#untilPaused.splice(0)) done();
    if (was !== "paused") this.#emit({ type: "paused", ...(reason !== undefined && { reason }) });
    // Whoever waited for this pause sees it before a queued step moves the run on.
    queueMicrotask(() => this.#takeStep());
  }

  onOver(): void {
    this.#status = "over";
    this.#settle();
  }

  #takeStep(): void {
    const step = this.#untilPaused.length === 0 ? this.#steps.shift() : undefined;
    if (!step) return;
    this.#untilPaused.push(step.done);
    this.#goOn({ type: "step", loop: step.loop });
  }

  #goOn(command: ClientToController): void {
    const was = this.#status;
    this.#status = "running";
    this.#reason = undefined;
    this.#tell(command);
    for (const done of this.#untilResumed.splice(0)) done();
    if (was === "paused") this.#emit({ type: "resumed" });
  }

  #settle(): void {
    for (const done of [...this.#untilPaused.splice(0), ...this.#steps.splice(0).map((step) => step.done)])
      done();
  }
}
