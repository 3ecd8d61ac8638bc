// A warm actor takes the same few transitions in every iteration, and XState works each out anew, which is most
// of an iteration's cost. A transition is a pure function, so this keeps XState's own answer for the next time.
// XState still evaluates the guards for every event.
import type { AnyActorScope, AnyEventObject, AnyMachineSnapshot, AnyStateMachine } from "xstate";
import { fixedTransitions } from "./fixed-transitions.ts";

type Action = Parameters<AnyActorScope["actionExecutor"]>[0];

interface Remembered {
  readonly from: AnyMachineSnapshot;
  readonly to: AnyMachineSnapshot;
  readonly actions: readonly Action[];
}

/** The same machine, for one actor. Throws for a machine whose transitions it could not tell apart. */
export function rememberTransitions<Machine extends AnyStateMachine>(machine: Machine): Machine {
  const fixed = fixedTransitions(machine);
  const known = new Map<unknown, Remembered>();

  function transition(
    from: AnyMachineSnapshot,
    event: AnyEventObject,
    scope: AnyActorScope,
  ): AnyMachineSnapshot {
    const [selected] = machine.getTransitionData(from, event);
    const last = known.get(selected);
    if (last && last.from.value === from.value && last.from.context === from.context) {
      for (const { type, exec, info, params } of last.actions) {
        const { context, self, system } = info;
        scope.actionExecutor({ type, exec, params, info: { context, event, self, system } });
      }
      return last.to;
    }

    const actions: Action[] = [];
    const actionExecutor = (action: Action): void => {
      actions.push(action);
      scope.actionExecutor(action);
    };
    const to: AnyMachineSnapshot = machine.transition(from, event, { ...scope, actionExecutor });
    if (fixed.has(selected)) known.set(selected, { from, to, actions });
    return to;
  }

  return Object.create(machine, { transition: { value: transition } }) as Machine;
}
