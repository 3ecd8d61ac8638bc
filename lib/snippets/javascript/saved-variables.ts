// JavaScript variables as text: a JSON object from each name to what saver.ts makes of its value.
import type { Variables } from "../host.ts";
import { toJson } from "../../tables/to-json.ts";
import { Restorer } from "./restorer.ts";
import type { Closures, Field, SavedClosure } from "./saved-closures.ts";
import type { SavedCode } from "./saved-code.ts";
import { type Saved, Saver, type SaverOptions, type Surroundings } from "./saver.ts";
import { sharedMemory } from "./typed-arrays.ts";

/** `others` are the names that have no value to save. */
type Options = SaverOptions & {
  readonly others?: ReadonlyMap<string, SavedCode>;
  readonly closures?: Closures | undefined;
};

const OTHERS: readonly unknown[] = ["deleted", "defined", "lost"] satisfies SavedCode[0][];

export function saveVariables(variables: Variables, options: Options = {}): string {
  const saver = new Saver(options);
  const saved = Object.entries(variables).map(([name, value]) => {
    try {
      return [name, saver.save(value)];
    } catch (cause) {
      const reason = cause instanceof Error ? cause.message : String(cause);
      throw new Error(`the variable ${JSON.stringify(name)} cannot be stored: ${reason}`, { cause });
    }
  });
  const closures = options.closures?.save(saver) ?? [];
  if (!options.shared && saver.arrays.length > 0) {
    // Only now is it known which typed arrays overlap, and few do.
    const outer = [...(options.outer?.objects ?? [])].filter((each) => ArrayBuffer.isView(each));
    const shared = sharedMemory(saver.arrays, outer);
    if (shared.size > 0) return saveVariables(variables, { ...options, shared });
  }
  return JSON.stringify(Object.fromEntries([...saved, ...closures, ...(options.others ?? [])]));
}

/** For variables that are only to be shown: one that cannot be kept becomes a description. */
export function saveForShow(variables: Variables): string {
  const saver = new Saver();
  const saved = Object.entries(variables).map(([name, value]) => {
    try {
      return [name, saver.save(value)];
    } catch {
      const shown = toJson(value);
      return [name, ["opaque", typeof shown === "string" ? shown : JSON.stringify(shown)]];
    }
  });
  return JSON.stringify(Object.fromEntries(saved));
}

export function restoreVariables(text: string): Variables {
  return restoreAll(text).variables;
}

export function restoreAll(
  text: string,
  surroundings?: Surroundings,
): { variables: Variables; others: [string, SavedCode][]; closures: [SavedClosure, Field[]][] } {
  const restorer = new Restorer(surroundings);
  const values: [string, unknown][] = [];
  const others: [string, SavedCode][] = [];
  const closures: SavedClosure[] = [];
  for (const [name, saved] of Object.entries(JSON.parse(text) as Record<string, Saved>)) {
    if (Array.isArray(saved) && OTHERS.includes(saved[0])) others.push([name, saved as unknown as SavedCode]);
    else if (Array.isArray(saved) && saved[0] === "closure") closures.push(saved as unknown as SavedClosure);
    else values.push([name, restorer.restore(saved)]);
  }
  const filled = closures.map((saved): [SavedClosure, Field[]] => {
    const [, , , objects, fields = []] = saved;
    for (const object of objects) restorer.restore(object);
    return [saved, fields.map((field) => restorer.restore(field) as Field)];
  });
  return { variables: Object.fromEntries(values), others, closures: filled };
}
