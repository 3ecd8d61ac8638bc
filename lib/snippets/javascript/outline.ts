import { fieldsOf, hiddenFieldsOf, holderOf, isInstance, isObject } from "./holders.ts";
import { Saver } from "./saver.ts";

/** Of what may not be storable: a text to compare it by, or null if it is too deep. Clients and functions are blank. */
export function outlineOf(root: unknown): { text: string | null; hasInstances: boolean } {
  const seen = new Set<object>();
  let hasInstances = false;

  function outline(value: unknown): unknown {
    if (!isObject(value)) return leaf(value);
    if (seen.has(value)) return ["same"];
    seen.add(value);
    if (Array.isArray(value) || value instanceof Map || value instanceof Set)
      return Array.from(value as Iterable<unknown>, outline);
    if (isInstance(value) && !holderOf(value)) return leaf(value);
    hasInstances ||= isInstance(value);
    return [...fieldsOf(value), ...hiddenFieldsOf(value)].map(outline);
  }

  try {
    const text = JSON.stringify(outline(root));
    return { text, hasInstances };
  } catch {
    return { text: null, hasInstances };
  }
}

function leaf(value: unknown): unknown {
  try {
    return new Saver().save(value);
  } catch {
    return ["blank"];
  }
}
