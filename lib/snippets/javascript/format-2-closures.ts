// Serves stores of formats 1 and 2, which have records of code among a loop's variables. Nothing writes these any more.
import type { Restorer } from "./restorer.ts";
import type { Saved } from "./saver.ts";

/**
 * The objects that a function closed over, each as `["initial", [key], value]` where it is first met, and the fields
 * of its instances, each as a list of the instance's key, the field's name and its value. A key is the function's
 * name and the captured names on the way from there, with dots between.
 */
type Closure = readonly ["closure", name: string, digest: unknown, objects: Saved[], fields?: Saved[]];

type Field = [instance: string, name: string, value: unknown];

export function isCodeRecord(saved: Saved): boolean {
  return Array.isArray(saved) && ["closure", "defined", "lost"].includes(saved[0] as string);
}

/**
 * Each saved closure value under its captured name, or where that is `taken`, under its key with underscores.
 * `restorer` has restored the variables, to which the records may refer.
 */
export function capturedVariables(
  records: readonly Saved[],
  restorer: Restorer,
  taken: readonly string[],
): Map<string, unknown> {
  const byKey = new Map<string, unknown>();
  const fields: Field[] = [];
  for (const [tag, name, , objects, own = []] of records as readonly Closure[]) {
    if (tag !== "closure") continue;
    for (const [index, saved] of objects.entries()) {
      const value = restorer.restore(saved);
      if ((saved as Saved[])[0] !== "same") byKey.set(keyOf(saved) ?? `${name}.${name}_${index}`, value);
    }
    fields.push(...own.map((field) => restorer.restore(field) as Field));
  }
  // An object that was met within another has its key there.
  for (const [key, value] of restorer.noted) if (key.includes(".")) byKey.set(key, value);

  const instances = new Map(fields.map(([key]): [typeof key, Record<string, unknown>] => [key, {}]));
  for (const [key, name, value] of fields) instances.get(key)![name] = value;
  const variables = new Map<string, unknown>();
  for (const [key, value] of [...instances, ...byKey]) {
    const steps = key.replaceAll("#", "").split(".");
    const name = steps.at(-1)!;
    const instance = instances.get(key.slice(0, Math.max(0, key.lastIndexOf("."))));
    if (instance) instance[name] = value;
    else variables.set(variables.has(name) || taken.includes(name) ? steps.join("_") : name, value);
  }
  return variables;
}

function keyOf(saved: Saved): string | undefined {
  const [tag, path] = saved as [string, string[]];
  return tag === "initial" && path[0]!.includes(".") ? path[0] : undefined;
}
