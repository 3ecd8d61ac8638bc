import { fatal } from "../../../actors/fatal.ts";
import type { Attempt } from "../../snippets/host.ts";
import type { Node } from "../../workflow/graph.ts";
import { FailureElsewhere, runErrorFrom } from "../run-error.ts";
import { callerAt } from "./caller.ts";
import type { Site } from "./site.ts";
import { rateOf, TurnGate } from "./turn-gate.ts";

/** An attempt as the snippets' hosts see it. `firstRow` is how far into the operator's input their batch begins. */
export function snippetAttempt(
  site: Site,
  node: Node,
  abandonable: boolean,
  firstRow: () => number,
): Attempt {
  const { operator, state, attempt } = site;
  let turn: Promise<void> | undefined;
  return {
    number: attempt.number,
    signal: attempt.signal,
    suspendTimeout: attempt.suspendTimeout,
    abandonable,
    beforeTurn: node.policy?.rate && (() => (turn ??= waitForTurn(site, node))),
    caller: (row) => callerAt(site, row === undefined ? row : firstRow() + row),
    blame: () => (cause) => fatal(new FailureElsewhere(runErrorFrom({ cause, operator, state }))),
  };
}

/** Attempts that passed the gate one by one, and then queued behind a slow call, would otherwise start together. */
function waitForTurn({ needs, attempt }: Site, node: Node): Promise<void> {
  const turns = new TurnGate(needs, rateOf(node, "turn"), false);
  const waited = attempt.errands.run({
    ignoresPause: true,
    gate: () => turns.pass(),
    leaveGate: () => turns.drop(),
    attempt() {},
  });
  // It fails only with its attempt, which the signal tells.
  return waited.catch(() => {});
}
