// A concurrent loop keeps its place in the schedule as one region, Loop Start straight to Loop End, where
// Loop Start's output is what a lane made of that iteration. So order, Loop End's options, stepping and
// checkpoints are those of any other loop.
import type { RecordBatch } from "apache-arrow";
import { PARKED } from "../../actors/messages.ts";
import type { InputPlan, RegionPlan, Role, WorkerPlan } from "../../actors/schedule.ts";
import { isLoopEnd, lookUp } from "../workflow/graph.ts";
import { listedIn, nodesUpTo, sideBranchesOf, sideInputsOf } from "../workflow/loop-body.ts";
import { channelFrom, extraWorker } from "../workflow/plan/extra-worker.ts";
import type { RegionOutline, WorkerOutline } from "../workflow/plan/outline-regions.ts";
import { loopStateUri, outputUris } from "../workflow/plan/uris.ts";
import { skips } from "../workflow/skipping.ts";
import { type GateKeeper, inSequence } from "../run/attempts/gates.ts";
import { supervise } from "../run/attempts/supervise.ts";
import type { Iteration } from "../run/loops/iteration.ts";
import type { ConcurrentLoop, SharedByLoops } from "./concurrent-loop.ts";

export function concurrentRegion(
  id: string,
  inside: readonly RegionOutline[],
  loop: ConcurrentLoop,
  run: SharedByLoops,
): RegionPlan {
  const { graph, watcher, reporter, ledger, clock } = run.assembly;
  const workers = new Map(
    inside.flatMap((region) => region.workers.map((worker) => [worker.id, withoutSkip(worker)] as const)),
  );
  const loops = lookUp(graph.nests, id);
  const end = lookUp(workers, lookUp(graph.ends, id));
  const listed = listedIn(graph, id);
  // It is the lanes that stop at a breakpoint, before the work is done.
  const reader: GateKeeper = {
    gate() {
      const until = loop.backlog();
      return until && { reason: "reader", until };
    },
  };
  const { gate: forReader } = supervise(
    lookUp(graph.nodes, id),
    { reporter, ledger, clock, watcher, breakpoints: undefined, hasJournal: false },
    reader,
  );
  const gates = inSequence([
    forReader && { gate: forReader },
    { gate: (state, dependees) => loop.gate(state as Iteration, dependees) },
  ]);

  const start: WorkerPlan = {
    ...lookUp(workers, id),
    role: { kind: "loopStart", operator: loop },
    inputs: [
      ...lookUp(workers, id).inputs,
      ...sideInputsOf(graph, id).map((from) => ({ ...sideInput(from), rowsOnly: true })),
    ],
    output: undefined,
    keepsLastRun: false,
    gate: gates.gate,
    abandon(cause) {
      gates.reset();
      return cause === PARKED ? undefined : loop.leave();
    },
  };
  const standIn = (operator: string, name: string, rows: () => readonly RecordBatch[]): WorkerPlan => ({
    ...extraWorker(lookUp(workers, operator), name, graph),
    role: { kind: "operator", operator: { open: (state) => ({ state, batch: () => [], finish: rows }) } },
    receivesState: true,
    inputs: [channelFrom(start)],
    reusesOutputStorageOnReExecution: false,
  });
  const keepers = listed.map((each): WorkerPlan => {
    let ran = false;
    const keeper = standIn(each, "last", () => ((ran = true), lookUp(loop.listed, each)));
    const kept = { ...keeper, output: outputUris(each), keepsLastRun: true };
    if (!isLoopEnd(lookUp(graph.nodes, each))) return kept;
    if (!skips(graph, id)) return { ...kept, keepsLastRun: false };
    // A Loop End's rows outlast an iteration that is skipped, but not a loop of no iterations around it.
    const onCompleted = (): void => {
      if (!ran) void run.documents.create(kept.output.result);
      ran = false;
    };
    return { ...kept, onCompleted };
  });
  // Lanes carry no outer states. What side inputs did to those meets here, as it would have in the body.
  const statesAt = (last: string): InputPlan[] => [
    channelFrom(start),
    ...sideInputsOf(graph, id, nodesUpTo(graph, id, last)).map(sideInput),
  ];
  const branches = (loops.length > 1 ? sideBranchesOf(graph, id) : [])
    .map((last): WorkerPlan => ({ ...standIn(last, "states", () => []), inputs: statesAt(last) }))
    .filter(({ inputs }) => inputs.length > 1);
  const endRole: Role = { kind: "loopEnd", operator: loop };
  const { onFailed } = supervise(lookUp(graph.nodes, end.id), run.assembly, undefined);

  const inLanes = new Set(
    [...workers.keys()].flatMap((each) => [...Object.values(outputUris(each)), loopStateUri(each)]),
  );
  for (const uri of [...Object.values(outputUris(end.id)), loopStateUri(id)]) inLanes.delete(uri);
  const released = inside.flatMap((region) => [...region.releases, ...region.releasesOnExit]);
  return {
    id: inside[0]?.id ?? id,
    loops,
    workers: [
      start,
      ...keepers,
      ...branches,
      { ...end, onFailed, inputs: statesAt(end.id), role: watcher.wrapRole?.(endRole, end.id) ?? endRole },
    ],
    releases: listed.map((each) => outputUris(each).state),
    releasesOnExit: released.filter((uri) => !inLanes.has(uri)),
  };
}

function sideInput(from: string): InputPlan {
  return { from, documents: outputUris(from), dependee: true, side: true };
}

/** A skip of this loop, or of one inside it, happens in a lane. */
function withoutSkip(worker: WorkerOutline): WorkerOutline {
  return { ...worker, backups: [], inputsOnSkip: [] };
}
