import type { OldFile } from "./drafts.ts";
import type { FileKeeper, OutputNote } from "./file-ledger.ts";

interface Replaced extends OldFile {
  /** Of what the run put there last. Unknown until an operator that does its own renaming has finished. */
  readonly version: string | undefined;
}

/**
 * What the files of a run without a store held before it. Each takes its place as soon as it is written, so that
 * the run can read it again, and a run that does not complete puts back those that nobody has written since.
 */
export class ReplacedFiles implements FileKeeper {
  readonly #files = new Map<string, Replaced>();

  async replace({ path, draft, keepOnFailure }: OutputNote): Promise<void> {
    const { drop, oldFileAt, placeDraft, setAside, versionOf } = await import("./drafts.ts");
    if (keepOnFailure) return draft ? placeDraft(draft, path) : undefined;
    const now = await oldFileAt(path);
    const known = this.#files.get(now.target);
    const version = draft && (await versionOf(draft));
    // What the run wrote there itself is not worth keeping.
    const old = known && (await isOurs(known)) ? known : now;
    if (old === now) {
      await setAside(now);
      this.#files.set(now.target, { ...now, version });
      if (known) await drop(known);
    }
    if (draft) await placeDraft(draft, path);
    this.#files.set(now.target, { ...old, version });
  }

  async placed(path: string): Promise<void> {
    const { targetOf, versionOf } = await import("./drafts.ts");
    // Where there was no file, it is known by the path as given.
    const known = this.#files.get(await targetOf(path)) ?? this.#files.get(path);
    if (known) this.#files.set(known.target, { ...known, version: (await versionOf(path)) ?? "none" });
  }

  /** Once the run has ended, and nothing is being written any more. */
  async settle(how: "putBack" | "drop", run: { warn(warning: { message: string }): void }): Promise<void> {
    if (this.#files.size === 0) return;
    const drafts = await import("./drafts.ts");
    const failure = how === "drop" ? "its old copy could not be removed" : "it could not be put back";
    // Last first, since two paths can lead to one file.
    for (const [path, old] of [...this.#files].toReversed()) {
      await drafts[how === "putBack" && (await isOurs(old)) ? "putBack" : "drop"](old).catch((error: Error) =>
        run.warn({ message: `"${path}": ${failure}: ${error.message}` }),
      );
    }
  }
}

/** Nothing is lost by putting the old file where there is none. */
async function isOurs({ target, version }: Replaced): Promise<boolean> {
  const { versionOf } = await import("./drafts.ts");
  return version === undefined || ((await versionOf(target)) ?? version) === version;
}
