import type { AnyStateMachine, AnyStateNode, UnknownAction } from "xstate";

const found = new WeakMap<AnyStateMachine, ReadonlySet<unknown>>();

/** The transitions that do the same for every event that selects them: none that assigns or raises. */
export function fixedTransitions(machine: AnyStateMachine): ReadonlySet<unknown> {
  if (found.has(machine)) return found.get(machine)!;
  const refuse = (what: string): never => {
    throw new TypeError(`the transitions of "${machine.id}" cannot be remembered, since it has ${what}`);
  };
  function isPlain(action: UnknownAction): boolean {
    if (typeof action === "object" && typeof action.params === "function") refuse("dynamic params");
    const name = typeof action === "object" ? action.type : action;
    const { type } = (typeof name === "string" ? machine.implementations.actions[name] : name) as {
      type?: string;
    };
    if (type === "xstate.enqueueActions") refuse("enqueueActions");
    return type === undefined;
  }
  const allPlain = (actions: readonly UnknownAction[]): boolean =>
    actions.filter(isPlain).length === actions.length;

  const fixed = new Set<unknown>();
  const nodes: AnyStateNode[] = [machine.root, ...Object.values(machine.root.states)];
  for (const node of nodes) {
    if (node.type === "parallel" || node.type === "history") refuse(`a ${node.type} state`);
    if (node.parent && node.type === "compound") refuse("nested states");
    if (node.always?.length) refuse("an always transition");
    if (node.after.length + node.invoke.length > 0) refuse("after or invoke");
    if (!allPlain([...node.entry, ...node.exit])) refuse("an entry or exit that assigns or raises");
    for (const each of [...node.transitions.values()].flat()) if (allPlain(each.actions)) fixed.add(each);
  }
  found.set(machine, fixed);
  return fixed;
}
