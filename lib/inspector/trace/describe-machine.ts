import type { AnyStateMachine, AnyTransitionDefinition } from "xstate";
import type { Statechart } from "./records.ts";

type StateNode = AnyStateMachine["root"];

/** A machine's states, and the transitions that change its state, read from its own definition. */
export function describeMachine({ root }: AnyStateMachine): Statechart {
  const states = Object.values<StateNode>(root.states);
  return {
    initial: root.initial.target[0]?.key ?? "",
    states: states.map(({ key, type }) => ({ name: key, final: type === "final" })),
    transitions: [
      ...states.flatMap((state) => transitionsOf(state).map((each) => ({ from: state.key, ...each }))),
      ...transitionsOf(root),
    ],
  };
}

function transitionsOf({ transitions, always = [] }: StateNode): { to: string; label: string }[] {
  return [...[...transitions.values()].flat(), ...always].flatMap((transition) =>
    (transition.target ?? []).map(({ key }) => ({ to: key, label: labelOf(transition) })),
  );
}

function labelOf({ eventType, guard }: AnyTransitionDefinition): string {
  return [eventType, guard && `[${nameOf(guard)}]`].filter(Boolean).join(" ");
}

function nameOf(guard: unknown): string {
  if (typeof guard === "string") return guard;
  // XState's `not`, `and` and `or` are functions of those names that list their operands.
  const { name, type, guards = [] } = guard as { name?: string; type?: string; guards?: unknown[] };
  const operands = guards.map(nameOf);
  return operands.length > 1 ? operands.join(` ${name} `) : [type ?? name, ...operands].join(" ");
}
