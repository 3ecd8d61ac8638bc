// The rules of the envelope, which pair each Loop End with its Loop Start by counting brackets.
import type { StampedState } from "./messages.ts";
import type { LoopState } from "./operator.ts";

/** A Loop Start marks the state it emits as its own. */
export function stamp(loopStart: string, content: LoopState): StampedState {
  return { content, loop_counter: 0, loop_start_id: loopStart };
}

/** The innermost loop's state. There is none in a loop of no iterations, whose operators are skipped. */
export function ownState(states: readonly StampedState[]): StampedState | undefined {
  const last = states.at(-1);
  return last?.loop_counter === 0 ? last : undefined;
}

/** A Loop Start passes the states of the loops around it on, one level deeper. */
export function passIntoLoop(states: readonly StampedState[]): StampedState[] {
  return states.map((state) => ({ ...state, loop_counter: state.loop_counter + 1 }));
}

/** A Loop End passes the states of the loops around it on, one level up, and not its own. */
export function passOutOfLoop(states: readonly StampedState[]): StampedState[] {
  return states
    .filter((state) => state.loop_counter > 0)
    .map((state) => ({ ...state, loop_counter: state.loop_counter - 1 }));
}

/** Where branches meet, each state goes on once, with what its copies learned on the way. */
export function combineCopies(
  states: readonly StampedState[],
  copies: readonly StampedState[],
): readonly StampedState[] {
  return states.map((state) => {
    const copy = copies.find(({ loop_start_id }) => loop_start_id === state.loop_start_id);
    return copy ? { ...state, content: state.content.combine(copy.content) } : state;
  });
}
