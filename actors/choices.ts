// Reads a flat machine's transitions off its definition, and refuses one whose answers cannot be remembered.
import type {
  AnyEventObject,
  AnyStateMachine,
  AnyStateNode,
  AnyTransitionDefinition,
  UnknownAction,
} from "xstate";

export interface Choice {
  /** One of its own in the machine. */
  readonly index: number;
  readonly guard: ((seen: { context: unknown; event: AnyEventObject }) => boolean) | undefined;
  /** It does the same for every event that selects it: it neither assigns nor raises. */
  readonly isFixed: boolean;
}

/** By state and then by event type, in the order in which XState tries them. */
type Choices = ReadonlyMap<unknown, ReadonlyMap<string, readonly Choice[]>>;

const found = new WeakMap<AnyStateMachine, Choices>();

export function choicesOf(machine: AnyStateMachine): Choices {
  if (found.has(machine)) return found.get(machine)!;
  const { root, implementations } = machine;
  const refuse = (what: string): never => {
    throw new TypeError(`the transitions of "${machine.id}" cannot be remembered, since it has ${what}`);
  };
  function isPlain(action: UnknownAction): boolean {
    if (typeof action === "object" && typeof action.params === "function") refuse("dynamic params");
    const name = typeof action === "object" ? action.type : action;
    const { type } = (typeof name === "string" ? implementations.actions[name] : name) as { type?: string };
    // Any other of XState's own actions can change more of the snapshot than its state and its context.
    if (type !== undefined && type !== "xstate.assign" && type !== "xstate.raise")
      refuse(type.replace("xstate.", ""));
    return type === undefined;
  }
  const allPlain = (actions: readonly UnknownAction[]): boolean => !actions.map(isPlain).includes(false);
  let count = 0;
  function choiceOf({ guard: given, actions, eventType }: AnyTransitionDefinition): Choice {
    const guard: unknown = typeof given === "string" ? implementations.guards[given] : given;
    if (given && (typeof guard !== "function" || "check" in guard))
      refuse("a guard that is no plain function");
    if (eventType.includes("*")) refuse("a wildcard event");
    return { index: count++, guard: guard as Choice["guard"], isFixed: allPlain(actions) };
  }

  const choices = new Map<unknown, Map<string, Choice[]>>();
  for (const node of [root, ...Object.values(root.states)] as AnyStateNode[]) {
    if (node.type === "parallel" || node.type === "history") refuse(`a ${node.type} state`);
    if (node.parent && node.type === "compound") refuse("nested states");
    if (node.always?.length) refuse("an always transition");
    if (node.after.length + node.invoke.length > 0) refuse("after or invoke");
    if (!allPlain([...node.entry, ...node.exit])) refuse("an entry or exit that assigns or raises");
    const byEvent = new Map<string, Choice[]>();
    for (const [type, transitions] of [...node.transitions, ...(node.parent?.transitions ?? [])]) {
      byEvent.set(type, [...(byEvent.get(type) ?? []), ...transitions.map(choiceOf)]);
    }
    if (node.parent) choices.set(node.key, byEvent);
  }
  found.set(machine, choices);
  return choices;
}
