// What a worker may have to wait for before its operator begins.
import { andThen } from "../../../actors/awaitable.ts";
import type { Gate } from "../../../actors/schedule.ts";
import type { Node } from "../../workflow/graph.ts";
import type { Iteration } from "../loops/iteration.ts";
import type { LoopStreams } from "../loops/loop-streams.ts";
import type { Breakpoints } from "../steering/breakpoints.ts";
import { rateOf, TurnGate, type TurnNeeds } from "./turn-gate.ts";

export interface GateKeeper {
  readonly gate: Gate;
  /** The attempt has been abandoned, perhaps while it waited. */
  reset?(): void;
}

/** Gates that are passed one after another, each once in an attempt. */
export function inSequence(given: readonly (GateKeeper | undefined)[]): Required<GateKeeper> {
  const keepers = given.filter((keeper) => keeper !== undefined);
  let passed = 0;
  const gate: Gate = (state, dependees) => {
    for (; passed < keepers.length; passed++) {
      const answer = keepers[passed]!.gate(state, dependees);
      if (answer) return andThen(answer, (wait) => wait ?? (passed++, gate(state, dependees)));
    }
    passed = 0;
  };
  return {
    gate,
    reset() {
      passed = 0;
      for (const keeper of keepers) keeper.reset?.();
    },
  };
}

export function rateGate(node: Node, needs: TurnNeeds): GateKeeper {
  const turns = new TurnGate(needs, rateOf(node, "rate"), false);
  return { gate: () => turns.pass(), reset: () => turns.drop() };
}

export function readerGate(streams: LoopStreams): GateKeeper {
  return {
    gate() {
      const until = streams.backlog();
      return until && { reason: "reader", until };
    },
  };
}

export function breakpointGate(operator: string, breakpoints: Breakpoints): GateKeeper {
  let waited = false;
  return {
    gate(state) {
      if (waited || breakpoints.isEmpty) return void (waited = false);
      return andThen(breakpoints.before(operator, state as Iteration | undefined), (wait) => {
        waited = wait !== undefined;
        return wait;
      });
    },
    reset: () => void (waited = false),
  };
}
