// The user's Python modules are part of a run's version. An import may come late, so each commit lists them anew.
import { resolve } from "node:path";
import type { StoredRun } from "../../run/storage/store.ts";
import type { Progress } from "../commits/commit.ts";
import { stampOf } from "./file-stamp.ts";

export class PythonModules {
  readonly #run: StoredRun;
  readonly #earlier = new Map<string, string>();

  constructor(run: StoredRun) {
    this.#run = run;
  }

  async list(): Promise<Progress["modules"]> {
    if (this.#run.options.version !== undefined) return undefined;
    const now = Object.entries(await this.#run.hosts.moduleDigests());
    return this.#earlier.size + now.length > 0 ? [...new Map([...this.#earlier, ...now])] : undefined;
  }

  /** Takes up an earlier run's list, and names those that have been edited or removed. */
  async adopt(modules: Progress["modules"] = []): Promise<string[]> {
    const edited = [];
    for (const [path, before] of modules) {
      const now = (await stampOf(resolve(this.#run.directory ?? "", path)))?.sha256;
      if (now !== undefined) this.#earlier.set(path, now);
      if (now !== before) edited.push(JSON.stringify(path));
    }
    return edited;
  }
}
