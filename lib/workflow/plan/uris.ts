// The documents' names: a kind, a colon, and the operator's id as it is.
import type { PortDocuments } from "../../../actors/schedule.ts";

export function outputUris(operator: string): PortDocuments {
  return { result: `result:${operator}`, state: `state:${operator}` };
}

/** The state document of a Loop Start's input port. Loops that share an input do not share this. */
export function loopStateUri(loopStart: string): string {
  return `input-state:${loopStart}`;
}

/** The rows of a Loop End's skipped iterations. */
export function failuresUri(loopEnd: string): string {
  return `failures:${loopEnd}`;
}

/** An output inside a loop that skips, as it was before the iteration at hand. */
export function backupUri(loopStart: string, operator: string): string {
  return `kept:${JSON.stringify([loopStart, operator])}`;
}
