import type { SetAside } from "./file-system.ts";

/**
 * What a run's files held before it. Each takes its place as soon as it is written, so that the run can read
 * it again, and a run that does not complete puts them all back.
 */
export class ReplacedFiles {
  readonly #files = new Map<string, Promise<SetAside>>();

  constructor(
    readonly directory: string | undefined,
    readonly ending: AbortSignal,
  ) {}

  /** Only the first note of a path counts: what the run wrote there itself is not worth keeping. */
  async note(path: string): Promise<void> {
    const { resolvePath, setAside } = await import("./file-system.ts");
    this.ending.throwIfAborted();
    const file = resolvePath(this.directory, path);
    if (!this.#files.has(file)) this.#files.set(file, setAside(file));
    await this.#files.get(file);
  }

  /** Once the run has ended, and nothing is being written any more. */
  async settle(how: keyof SetAside, run: { warn(warning: { message: string }): void }): Promise<void> {
    const failure = how === "drop" ? "its old copy could not be removed" : "it could not be put back";
    // Last first, since two paths can lead to one file.
    for (const [path, noted] of [...this.#files].toReversed()) {
      // A note that failed has failed its write, which so replaced nothing.
      const old = await noted.catch(() => undefined);
      await old?.[how]().catch((error: Error) =>
        run.warn({ message: `"${path}": ${failure}: ${error.message}` }),
      );
    }
  }
}
