import { FRESH } from "./options.ts";

/** Files of a store are not as its last commit left them. */
export function damageError(location: string, faults: readonly string[], cause?: unknown): Error {
  const shown = faults.slice(0, 10).map((fault) => `\n- ${fault}`);
  const rest = faults.length > shown.length ? `\n- and ${faults.length - shown.length} more` : "";
  const advice = `Put back what is damaged from a copy, or start over with ${FRESH}.`;
  return new Error(`The store "${location}" is damaged:${shown.join("")}${rest}\n${advice}`, { cause });
}
