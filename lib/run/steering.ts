// Pause, step, resume and cancel. They may be called at any time and in any number, before the actors exist too.
import type { Subject } from "rxjs";
import type { ClientToController } from "../../actors/messages.ts";
import type { RunEvent } from "./events.ts";

export class Steering {
  readonly #events: Subject<RunEvent>;
  #tell: ((message: ClientToController) => void) | undefined;
  /** `stopping` is on the way to `paused`, by a pause or a step. */
  #state: "running" | "stopping" | "paused" | "over";
  /** Steps that wait for the pause before them. */
  #steps: { readonly loop: string | undefined; readonly done: () => void }[] = [];
  #waiting: (() => void)[] = [];
  readonly #settlers: (() => Promise<void>)[] = [];
  #commands = 0;

  constructor(events: Subject<RunEvent>, paused: boolean) {
    this.#events = events;
    this.#state = paused ? "stopping" : "running";
  }

  /** Whether the actors are to start paused. */
  get holding(): boolean {
    return this.#state !== "running";
  }

  attach(tell: (message: ClientToController) => void): void {
    this.#tell = (message) => {
      this.#commands += 1;
      tell(message);
    };
  }

  atPause(settle: () => Promise<void>): void {
    this.#settlers.push(settle);
  }

  pause(): Promise<void> {
    if (this.#state === "paused" || this.#state === "over") {
      this.#release();
      return Promise.resolve();
    }
    this.#waiting.push(...this.#steps.splice(0).map(({ done }) => done));
    this.#state = "stopping";
    this.#tell?.({ type: "pause" });
    return new Promise((done) => this.#waiting.push(done));
  }

  step(loop: string | undefined): Promise<void> {
    if (this.#state === "over") return Promise.resolve();
    return new Promise((done) => {
      this.#steps.push({ loop, done });
      if (this.#state === "stopping") return;
      if (this.#tell) this.#takeStep();
      else this.#state = "stopping";
    });
  }

  resume(): void {
    if (this.#state === "running" || this.#state === "over") return;
    const wasPaused = this.#state === "paused";
    this.#state = "running";
    this.#tell?.({ type: "resume" });
    this.#release();
    if (wasPaused) this.#events.next({ type: "resumed" });
  }

  /** The actors have come to rest. */
  onPaused(): void {
    if (this.#settlers.length === 0) return this.#settled();
    const commands = this.#commands;
    void Promise.all(this.#settlers.map((settle) => settle())).then(() => {
      if (commands === this.#commands) this.#settled();
    });
  }

  #settled(): void {
    if (this.#state !== "stopping") return;
    this.#state = "paused";
    for (const done of this.#waiting.splice(0)) done();
    this.#events.next({ type: "paused" });
    // Whoever waited for this pause sees it before a queued step moves the run on.
    queueMicrotask(() => {
      if (this.#state === "paused") this.#takeStep();
    });
  }

  onOver(): void {
    this.#state = "over";
    this.#release();
  }

  #takeStep(): void {
    const step = this.#steps.shift();
    if (!step) return;
    const wasPaused = this.#state === "paused";
    this.#state = "stopping";
    this.#waiting.push(step.done);
    this.#tell?.({ type: "step", loop: step.loop });
    if (wasPaused) this.#events.next({ type: "resumed" });
  }

  #release(): void {
    for (const done of [...this.#waiting.splice(0), ...this.#steps.splice(0).map((step) => step.done)])
      done();
  }
}
