// `workers: n`. A dealer hands every batch to n workers, each of which takes every nth; the last worker
// gathers a batch from each in turn. That keeps the order because filter and map give one batch for one.
import type { Operator } from "../../actors/operator.ts";
import type { Role, WorkerPlan } from "../../actors/schedule.ts";
import { andThen } from "../../actors/awaitable.ts";
import type { WorkerOutline } from "../workflow/plan/outline-regions.ts";
import { channelFrom, extraWorker } from "../workflow/plan/extra-worker.ts";
import { sameColumnsThroughout } from "../tables/same-columns-throughout.ts";
import type { Graph } from "../workflow/graph.ts";
import type { RecordBatch } from "apache-arrow";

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
  parts: readonly Pick<WorkerPlan, "role">[],
  graph: Graph,
): WorkerPlan[] {
  const dealer = { ...extraWorker(worker, "dealer", graph), inputs: worker.inputs, role: relay };
  const sharers = parts.map((part, turn) => ({
    ...extraWorker(worker, String(turn + 1), graph),
    inputs: [channelFrom(dealer)],
    ...part,
  }));
  return [dealer, ...sharers, { ...worker, inputs: sharers.map(channelFrom), takesTurns: true, role: relay }];
}

export function everyNth(
  operator: Operator,
  turn: number,
  count: number,
  onPassed: (batch: RecordBatch) => void,
): Operator {
  return {
    open: (state, dependees, attempt) =>
      andThen(operator.open(state, dependees, attempt), (run) => {
        let seen = 0;
        return {
          ...run,
          batch: (batch, port) => (seen++ % count === turn ? run.batch(batch, port) : (onPassed(batch), [])),
        };
      }),
  };
}
