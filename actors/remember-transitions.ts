// A warm actor takes the same few transitions in every iteration, and XState works each out anew, which is most
// of an iteration's cost. A transition is a pure function, so this keeps XState's own answer for the next time.
// The machine's guards still choose among the answers, for every event. As XState asks, they must be pure.
import type { AnyActorScope, AnyEventObject, AnyMachineSnapshot, AnyStateMachine } from "xstate";
import { type Choice, choicesOf } from "./choices.ts";

type Action = Parameters<AnyActorScope["actionExecutor"]>[0];

interface Remembered {
  readonly context: unknown;
  readonly to: AnyMachineSnapshot;
  readonly actions: readonly Action[];
}

/** The same machine, for one actor. Throws for a machine whose transitions it could not tell apart. */
export function rememberTransitions<Machine extends AnyStateMachine>(
  machine: Machine,
  isInspected = false,
): Machine {
  const choices = choicesOf(machine);
  const known: (Remembered | undefined)[] = [];

  function choose({ value, context }: AnyMachineSnapshot, event: AnyEventObject): Choice | undefined {
    for (const choice of choices.get(value)?.get(event.type) ?? []) {
      if (!choice.guard || choice.guard({ context, event })) return choice;
    }
    return undefined;
  }

  function transition(
    from: AnyMachineSnapshot,
    event: AnyEventObject,
    scope: AnyActorScope,
  ): AnyMachineSnapshot {
    const choice = choose(from, event);
    const last = choice && known[choice.index];
    if (last && last.context === from.context) {
      const info = { context: from.context, event, self: scope.self, system: scope.system };
      for (const { type, exec, params } of last.actions) {
        // All that the executor adds is to tell an inspector.
        if (isInspected) scope.actionExecutor({ type, exec, params, info });
        else exec?.(info, params);
      }
      return last.to;
    }

    const actions: Action[] = [];
    const actionExecutor = (action: Action): void => {
      actions.push(action);
      scope.actionExecutor(action);
    };
    const to: AnyMachineSnapshot = machine.transition(from, event, { ...scope, actionExecutor });
    if (choice?.isFixed) known[choice.index] = { context: from.context, to, actions };
    return to;
  }

  return Object.create(machine, { transition: { value: transition } }) as Machine;
}
