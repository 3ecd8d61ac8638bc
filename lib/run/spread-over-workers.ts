// `workers: n`. A dealer hands every batch to n workers, each of which takes every nth; the last worker
// gathers a batch from each in turn. That keeps the order because filter and map give one batch for one.
import type { Operator } from "../../actors/operator.ts";
import type { Role, WorkerPlan } from "../../actors/schedule.ts";
import { andThen } from "../../actors/awaitable.ts";
import type { WorkerOutline } from "../workflow/plan/outline-regions.ts";
import { channelFrom, extraWorker } from "../workflow/plan/extra-worker.ts";
import { sameColumnsThroughout } from "../tables/same-columns-throughout.ts";
import type { Graph } from "../workflow/graph.ts";

const relay: Role = {
  kind: "operator",
  operator: {
    open(state) {
      const fit = sameColumnsThroughout();
      return { state, batch: (batch) => [fit(batch)], finish: () => [] };
    },
  },
};

export function spreadOverWorkers(
  worker: WorkerOutline,
  count: number,
  roleFor: (counted: boolean) => Role,
  graph: Graph,
): WorkerPlan[] {
  const dealer = { ...extraWorker(worker, "dealer", graph), inputs: worker.inputs, role: relay };
  const sharers = Array.from({ length: count }, (_, turn): WorkerPlan => {
    const operator = everyNth(roleFor(turn === 0).operator as Operator, turn, count);
    return {
      ...extraWorker(worker, String(turn + 1), graph),
      inputs: [channelFrom(dealer)],
      role: { kind: "operator", operator },
    };
  });
  return [dealer, ...sharers, { ...worker, inputs: sharers.map(channelFrom), takesTurns: true, role: relay }];
}

function everyNth(operator: Operator, turn: number, count: number): Operator {
  return {
    open: (state, dependees) =>
      andThen(operator.open(state, dependees), (run) => {
        let seen = 0;
        return {
          state: run.state,
          batch: (batch, port) => (seen++ % count === turn ? run.batch(batch, port) : []),
          finish: () => run.finish(),
        };
      }),
  };
}
