import type { InputPlan } from "../../../actors/schedule.ts";
import type { Graph } from "../graph.ts";
import type { WorkerOutline } from "./outline-regions.ts";

/** One more worker for the same operator, with an id that no operator has. It has no ports yet. */
export function extraWorker(worker: WorkerOutline, name: string, { nodes }: Graph): WorkerOutline {
  let id = `${worker.id}#${name}`;
  while (nodes.has(id)) id += "#";
  return { ...worker, id, inputs: [], output: undefined, keepsLastRun: false };
}

export function channelFrom({ id }: WorkerOutline): InputPlan {
  return { from: id, documents: undefined, dependee: false, side: false };
}
