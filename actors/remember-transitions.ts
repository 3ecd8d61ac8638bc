// A warm actor takes the same few transitions in every iteration, and XState works each out anew, which is most
// of an iteration's cost. A transition is a pure function, so this keeps XState's own answer for the next time.
// XState still evaluates the guards for every event, and the machine must have no `always` transition.
import type { AnyActorScope, AnyEventObject, AnyMachineSnapshot, AnyStateMachine } from "xstate";

type Action = Parameters<AnyActorScope["actionExecutor"]>[0];

interface Remembered {
  readonly from: AnyMachineSnapshot;
  readonly to: AnyMachineSnapshot;
  readonly actions: readonly Action[];
}

/** The same machine, for one actor. */
export function rememberTransitions<Machine extends AnyStateMachine>(machine: Machine): Machine {
  const known = new Map<unknown, Remembered>();

  function transition(
    from: AnyMachineSnapshot,
    event: AnyEventObject,
    scope: AnyActorScope,
  ): AnyMachineSnapshot {
    const [selected] = machine.getTransitionData(from, event);
    const last = known.get(selected);
    if (last && last.from.value === from.value && last.from.context === from.context) {
      for (const { type, exec, info } of last.actions) {
        const { context, self, system } = info;
        scope.actionExecutor({ type, exec, params: undefined, info: { context, event, self, system } });
      }
      return last.to;
    }

    const actions: Action[] = [];
    const actionExecutor = (action: Action): void => {
      actions.push(action);
      scope.actionExecutor(action);
    };
    const to: AnyMachineSnapshot = machine.transition(from, event, { ...scope, actionExecutor });
    // What assigns, raises or takes parameters may come out differently for another event.
    const repeatable = to.context === from.context && actions.every(({ params }) => params === undefined);
    if (selected && repeatable) known.set(selected, { from, to, actions });
    return to;
  }

  return Object.create(machine, { transition: { value: transition } }) as Machine;
}
