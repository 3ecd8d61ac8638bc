// XState numbers the actors of a process. Asking it for the next number leaves the run as users have it,
// which an inspection observer would not.
import { createRequire } from "node:module";
import type * as XState from "xstate";

// The package's own copy, and not a peer's.
const xstate = createRequire(new URL("../../package.json", import.meta.url))("xstate") as typeof XState;

function nextNumber(): number {
  return Number(xstate.createActor(xstate.createMachine({})).sessionId.replace("x:", ""));
}

/** Gives a function that says how many actors have been made since. */
export function countActors(): () => number {
  let ownSoFar = nextNumber();
  return () => nextNumber() - ++ownSoFar;
}
