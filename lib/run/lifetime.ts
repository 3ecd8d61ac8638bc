/** The span of a run or a lane, and the work that must be through before it is reported as over. */
export class Lifetime {
  readonly #ending = new AbortController();
  readonly #cleanUps: (() => unknown)[] = [];
  readonly signal = this.#ending.signal;

  constructor() {
    // Every lane's calls listen to it at once, which Node would warn of as a leak.
    globalThis.process?.getBuiltinModule?.("node:events").setMaxListeners(Infinity, this.signal);
  }

  atEnd(cleanUp: () => unknown): void {
    this.#cleanUps.push(cleanUp);
  }

  /** Never rejects. */
  async end(): Promise<void> {
    this.#ending.abort();
    await Promise.allSettled(this.#cleanUps.splice(0).map(async (cleanUp) => cleanUp()));
  }
}
