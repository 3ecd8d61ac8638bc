// JavaScript variables as text: a JSON object from each name to what saver.ts makes of its value.
import type { Variables } from "../host.ts";
import { toJson } from "../../tables/to-json.ts";
import { capturedVariables, isCodeRecord } from "./format-2-closures.ts";
import type { Places } from "./places.ts";
import { blankSecrets, SHORTEST_SECRET } from "../../validation/blank.ts";
import { Restorer } from "./restorer.ts";
import { type Saved, Saver, type SaverOptions } from "./saver.ts";
import { sharedMemory } from "./typed-arrays.ts";

/** `deleted` are names that `initialization` will bind again, and that are to go. */
type Options = SaverOptions & { readonly deleted?: readonly string[] };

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
  if (!options.shared && saver.arrays.length > 0) {
    // Only now is it known which typed arrays overlap, and few do.
    const outer = [...(options.outer?.objects ?? [])].filter((each) => ArrayBuffer.isView(each));
    const shared = sharedMemory(saver.arrays, outer);
    if (shared.size > 0) return saveVariables(variables, { ...options, shared });
  }
  const deleted = options.deleted?.map((name) => [name, ["deleted"]]) ?? [];
  return JSON.stringify(Object.fromEntries([...saved, ...deleted]));
}

/** For variables that are only to be shown: one that cannot be kept becomes a description, and secrets are blanked. */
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
  return JSON.stringify(Object.fromEntries(saved), (_, value: unknown) =>
    typeof value === "string" ? blankSecrets(value, SHORTEST_SECRET) : value,
  );
}

export function restoreVariables(text: string): Variables {
  return restoreAll(text).variables;
}

export function restoreAll(
  text: string,
  outer?: Places,
): { variables: Variables; deleted: string[]; captured: ReadonlyMap<string, unknown> } {
  const restorer = new Restorer(outer);
  const values = new Map<string, unknown>();
  const deleted: string[] = [];
  const records: Saved[] = [];
  for (const [name, saved] of Object.entries(JSON.parse(text) as Record<string, Saved>)) {
    if (isCodeRecord(saved)) records.push(saved);
    else if (Array.isArray(saved) && saved[0] === "deleted") deleted.push(name);
    else values.set(name, restorer.restore(saved));
  }
  const captured = capturedVariables(records, restorer, [...values.keys()]);
  return { variables: Object.fromEntries(values), deleted, captured };
}
