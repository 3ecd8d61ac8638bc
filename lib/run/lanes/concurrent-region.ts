// A concurrent loop keeps its place in the schedule as one region, Loop Start straight to Loop End, where
// Loop Start's output is what a lane made of that iteration. So order, Loop End's options, stepping and
// checkpoints are those of any other loop.
import type { RecordBatch } from "apache-arrow";
import { isPending } from "../../../actors/awaitable.ts";
import type { LoopStartOperator } from "../../../actors/operator.ts";
import type { InputPlan, RegionPlan, Role, WorkerPlan } from "../../../actors/schedule.ts";
import type { Iteration } from "../loops/iteration.ts";
import type { Loop } from "../loops/loop.ts";
import { channelFrom, extraWorker } from "../../workflow/plan/extra-worker.ts";
import { loopStateUri, outputUris } from "../../workflow/plan/uris.ts";
import { FailureElsewhere, RunError } from "../run-error.ts";
import { isLoopEnd, lookUp } from "../../workflow/graph.ts";
import { concurrencyOf } from "../../workflow/concurrency.ts";
import { LanePool } from "./lane-pool.ts";
import type { OpenLane } from "./lane.ts";
import { listedIn, nodesUpTo, sideBranchesOf, sideInputsOf } from "../../workflow/loop-body.ts";
import type { Assembly, ConcurrentRegion } from "../assembly.ts";
import type { RegionOutline } from "../../workflow/plan/outline-regions.ts";

/** Takes work that must be through before the run is reported as paused. */
type AtPause = (settle: () => Promise<void>) => void;

export function concurrentRegion(
  assembly: Assembly,
  openLane: OpenLane,
  atPause?: AtPause,
): ConcurrentRegion {
  return (id, inside) => regionOf(id, inside, assembly, openLane, atPause);
}

function regionOf(
  id: string,
  inside: readonly RegionOutline[],
  assembly: Assembly,
  openLane: OpenLane,
  atPause?: AtPause,
): RegionPlan {
  const { graph, watcher } = assembly;
  const loop = lookUp(assembly.loops, id);
  const workers = new Map(
    inside.flatMap((region) => region.workers.map((worker) => [worker.id, worker] as const)),
  );
  const loops = lookUp(graph.nests, id);
  const end = lookUp(workers, lookUp(graph.ends, id));
  const sides = sideInputsOf(graph, id);
  const listed = new Map<string, readonly RecordBatch[]>(listedIn(graph, id).map((each) => [each, []]));

  const start: WorkerPlan = {
    ...lookUp(workers, id),
    role: { kind: "loopStart", operator: startOnLanes(id, loop, sides, listed, assembly, openLane, atPause) },
    inputs: [...lookUp(workers, id).inputs, ...sides.map((from) => ({ ...sideInput(from), rowsOnly: true }))],
    output: undefined,
    keepsLastRun: false,
  };
  const standIn = (operator: string, name: string, rows: () => readonly RecordBatch[]): WorkerPlan => ({
    ...extraWorker(lookUp(workers, operator), name, graph),
    role: { kind: "operator", operator: { open: (state) => ({ state, batch: () => [], finish: rows }) } },
    receivesState: true,
    inputs: [channelFrom(start)],
    reusesOutputStorageOnReExecution: false,
  });
  const keepers = [...listed.keys()].map((each): WorkerPlan => ({
    ...standIn(each, "last", () => lookUp(listed, each)),
    output: outputUris(each),
    keepsLastRun: !isLoopEnd(lookUp(graph.nodes, each)),
  }));
  // Lanes carry no outer states. What side inputs did to those meets here, as it would have in the body.
  const statesAt = (last: string): InputPlan[] => [
    channelFrom(start),
    ...sideInputsOf(graph, id, nodesUpTo(graph, id, last)).map(sideInput),
  ];
  const branches = (loops.length > 1 ? sideBranchesOf(graph, id) : [])
    .map((last): WorkerPlan => ({ ...standIn(last, "states", () => []), inputs: statesAt(last) }))
    .filter(({ inputs }) => inputs.length > 1);
  const endRole: Role = { kind: "loopEnd", operator: loop };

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
      { ...end, inputs: statesAt(end.id), role: watcher.wrapRole?.(endRole, end.id) ?? endRole },
    ],
    releases: [...listed.keys()].map((each) => outputUris(each).state),
    releasesOnExit: released.filter((uri) => !inLanes.has(uri)),
  };
}

function sideInput(from: string): InputPlan {
  return { from, documents: outputUris(from), dependee: true, side: true };
}

function startOnLanes(
  id: string,
  loop: Loop,
  sideIds: readonly string[],
  listed: Map<string, readonly RecordBatch[]>,
  { graph, lifetime, tally, watcher }: Assembly,
  openLane: OpenLane,
  atPause?: AtPause,
): LoopStartOperator {
  let pool: LanePool | undefined;
  lifetime.atEnd(() => pool?.close());
  atPause?.(async () => pool?.hold());

  return {
    enter(input, outer: Iteration | undefined) {
      const entered = loop.enter(input, outer);
      if (isPending(entered)) watcher.awaited?.(entered);
      return entered;
    },
    async output(state: Iteration, dependees) {
      const { entry, iteration } = state;
      const { parts, outer } = entry;
      if (!parts) throw new Error(`"concurrency" needs "each"`);
      loop.begin(state);
      const end = Math.min(parts.count, loop.capOf(entry));
      const sides = new Map(sideIds.map((side, port) => [side, dependees[port] ?? []]));
      const open = (number: number): ReturnType<OpenLane> => openLane({ loop: id, number, sides, outer });
      pool ??= new LanePool({ lanes: concurrencyOf(graph, id), open, parts, first: iteration, end });

      const done = await pool.result(iteration).catch((error: unknown) => {
        throw error instanceof RunError ? new FailureElsewhere(error) : error;
      });
      tally.add(done.counts);
      for (const [inner, variables] of done.variables) {
        tally.enterLoop(inner, { read: () => variables, release() {} });
      }
      for (const [operator, batches] of done.listed) listed.set(operator, batches);
      if (iteration + 1 === end) {
        await pool.close();
        pool = undefined;
      }
      return done.rows;
    },
  };
}
