/** Milliseconds of a run. It stands still while the run is paused or its records are written, so that no iteration looks slow for that. */
export class Stopwatch {
  #startedAt = performance.now();
  #stoppedAt: number | undefined;

  now(): number {
    return (this.#stoppedAt ?? performance.now()) - this.#startedAt;
  }

  /** To a microsecond, which keeps a trace short. */
  since(then = 0): number {
    return Math.round((this.now() - then) * 1000) / 1000;
  }

  reset(): void {
    this.#startedAt = performance.now();
  }

  leaveOut(work: () => void): void {
    if (this.#stoppedAt !== undefined) return work();
    const began = performance.now();
    work();
    this.#startedAt += performance.now() - began;
  }

  stop(): void {
    this.#stoppedAt ??= performance.now();
  }

  start(): void {
    if (this.#stoppedAt !== undefined) this.#startedAt += performance.now() - this.#stoppedAt;
    this.#stoppedAt = undefined;
  }
}
