// An operator whose calls are observed, can be made to fail, and are answered when their turn comes.
import { andThen, type Awaitable } from "../../actors/awaitable.ts";
import type { Batches, OperatorRun } from "../../actors/operator.ts";
import type { Role } from "../../actors/schedule.ts";
import type { OperatorCall } from "./trace.ts";
import type { World } from "./world.ts";

export function simulatedRole(world: World, role: Role): Role {
  const { agenda, strategy } = world;

  function perform<T>(call: OperatorCall, work: () => Awaitable<T>): Awaitable<T> {
    const { actor } = agenda;
    world.observe({ type: "operatorCalled", actor, ...call });
    world.failIfArmed("operatorError", `the operator's ${call.call}`);
    const delayed = strategy.delays("operator");
    return agenda.tame(actor, work(), delayed);
  }

  const emit = (call: OperatorCall, work: () => Awaitable<Batches>): Awaitable<Batches> =>
    andThen(perform(call, work), (batches) => world.tameBatches(agenda.actor, batches));

  const simulatedRun = (run: OperatorRun): OperatorRun => ({
    state: run.state,
    batch: (batch, port) => emit({ call: "batch", batch, port }, () => run.batch(batch, port)),
    finish: () => emit({ call: "finish" }, () => run.finish()),
  });

  const { kind, operator } = role;
  switch (kind) {
    case "operator":
      return {
        kind,
        operator: {
          open: (state, dependees) =>
            andThen(
              perform({ call: "open", state }, () => operator.open(state, dependees)),
              simulatedRun,
            ),
        },
      };
    case "loopStart":
      return {
        kind,
        operator: {
          enter: (input, outer) =>
            perform({ call: "enter", state: outer }, () => operator.enter(input, outer)),
          output: (state, dependees) =>
            emit({ call: "output", state }, () => operator.output(state, dependees)),
        },
      };
    case "loopEnd":
      return {
        kind,
        operator: {
          advance: (state, input) =>
            perform({ call: "advance", state }, () => operator.advance(state, input)),
        },
      };
  }
}
