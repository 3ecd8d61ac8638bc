import type { OldFile } from "./drafts.ts";
import type { FileKeeper, OutputNote } from "./file-ledger.ts";

/**
 * What the files of a run without a store held before it. Each takes its place as soon as it is written, so that
 * the run can read it again, and a run that does not complete puts them all back.
 */
export class ReplacedFiles implements FileKeeper {
  readonly #files = new Map<string, OldFile>();

  async replace({ path, draft, keepOnFailure }: OutputNote): Promise<void> {
    const { oldFileAt, placeDraft, setAside } = await import("./drafts.ts");
    // What the run wrote there itself is not worth keeping.
    if (!keepOnFailure && !this.#files.has(path)) {
      const old = await oldFileAt(path);
      await setAside(old);
      this.#files.set(path, old);
    }
    if (draft) await placeDraft(draft, path);
  }

  /** Once the run has ended, and nothing is being written any more. */
  async settle(how: "putBack" | "drop", run: { warn(warning: { message: string }): void }): Promise<void> {
    if (this.#files.size === 0) return;
    const drafts = await import("./drafts.ts");
    const failure = how === "drop" ? "its old copy could not be removed" : "it could not be put back";
    // Last first, since two paths can lead to one file.
    for (const [path, old] of [...this.#files].toReversed()) {
      await drafts[how](old).catch((error: Error) =>
        run.warn({ message: `"${path}": ${failure}: ${error.message}` }),
      );
    }
  }
}
