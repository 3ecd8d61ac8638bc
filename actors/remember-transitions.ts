// Actors take the same few transitions in every iteration, and XState works each out anew, which is most of an
// iteration's cost. A transition is a pure function, so this keeps XState's own answer for the next time.
// The machine's guards still choose among the answers, for every event. As XState asks, they must be pure.
import type { AnyActorScope, AnyEventObject, AnyMachineSnapshot, AnyStateMachine } from "xstate";
import { type Choice, choicesOf } from "./choices.ts";

type Action = Parameters<AnyActorScope["actionExecutor"]>[0];

/** All actors of a machine share it, so it holds nothing of any of them. */
interface Answer {
  readonly to: AnyMachineSnapshot;
  readonly actions: readonly Omit<Action, "info">[];
}

const answersByMachine = new WeakMap<AnyStateMachine, (Answer | undefined)[]>();

/** The same machine, for one actor. Throws for a machine whose transitions it could not tell apart. */
export function rememberTransitions<Machine extends AnyStateMachine>(
  machine: Machine,
  isInspected = false,
): Machine {
  const choices = choicesOf(machine);
  const answers = answersByMachine.get(machine) ?? [];
  answersByMachine.set(machine, answers);
  /** Each answer's `to`, with this actor's context. */
  const snapshots: (AnyMachineSnapshot | undefined)[] = [];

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
    const answer = choice && answers[choice.index];
    if (answer) {
      const { context } = from;
      const info = { context, event, self: scope.self, system: scope.system };
      for (const { type, exec, params } of answer.actions) {
        // All that the executor adds is to tell an inspector.
        if (isInspected) scope.actionExecutor({ type, exec, params, info });
        else exec?.(info, params);
      }
      const last = snapshots[choice.index];
      return last && last.context === context ? last : (snapshots[choice.index] = { ...answer.to, context });
    }

    const actions: Omit<Action, "info">[] = [];
    const actionExecutor = (action: Action): void => {
      actions.push({ type: action.type, exec: action.exec, params: action.params });
      scope.actionExecutor(action);
    };
    const to: AnyMachineSnapshot = machine.transition(from, event, { ...scope, actionExecutor });
    // A machine that is done has an output, which may be of its context.
    if (choice?.isFixed && to.status === "active")
      answers[choice.index] = { to: { ...to, context: undefined }, actions };
    return to;
  }

  return Object.create(machine, { transition: { value: transition } }) as Machine;
}
