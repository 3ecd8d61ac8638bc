import { SHORTEST_SECRET } from "../validation/blank.ts";
import { limits } from "../validation/limits.ts";
import type { Namespace } from "./host.ts";

/** A loop's variables as text, within the limit on their size, and with none of these `secrets`. */
export async function saveNamespace(
  namespace: Namespace,
  loop: string,
  secrets: readonly string[] = [],
): Promise<string> {
  const saved = await namespace.save();
  const place = `the variables of ${JSON.stringify(loop)}`;
  if (saved.length > limits.savedVariablesBytes) {
    throw new Error(
      `${place} take ${saved.length} bytes when encoded, over the limit of ${limits.savedVariablesBytes}`,
    );
  }
  const hasSecret = (text: string): boolean =>
    secrets.some((secret) => secret.length >= SHORTEST_SECRET && text.includes(secret));
  if (!hasSecret(saved)) return saved;
  // Python saves a list of entries, and JavaScript an object.
  const parsed = JSON.parse(saved) as object;
  const entries = Array.isArray(parsed) ? (parsed as [string][]) : Object.entries(parsed);
  const [name] = entries.find((entry) => hasSecret(JSON.stringify(entry))) ?? [];
  throw new Error(
    `${place} cannot be stored: ${name ? JSON.stringify(name) : "one"} holds a secret parameter's value; ` +
      `read the parameter where it is needed, or make that in "setup"`,
  );
}
