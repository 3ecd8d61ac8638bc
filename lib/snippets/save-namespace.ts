import { limits } from "../validation/limits.ts";
import type { Namespace } from "./host.ts";

/** A loop's variables as text, within the limit on their size. */
export async function saveNamespace(namespace: Namespace, loop: string): Promise<string> {
  const saved = await namespace.save();
  if (saved.length <= limits.savedVariablesBytes) return saved;
  throw new Error(
    `the variables of ${JSON.stringify(loop)} take ${saved.length} bytes when encoded, ` +
      `over the limit of ${limits.savedVariablesBytes}`,
  );
}
