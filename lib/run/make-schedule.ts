// Gives the outlined workers their operators, and so makes the schedule that the actors run.
import type { RegionPlan, Role, Schedule, WorkerPlan } from "../../actors/schedule.ts";
import { concurrencyOf } from "../workflow/concurrency.ts";
import { concurrentRegion } from "./lanes/concurrent-region.ts";
import type { OpenLane } from "./lanes/lane.ts";
import { Loop } from "./loops/loop.ts";
import type { RegionOutline, WorkerOutline } from "../workflow/plan/outline-regions.ts";
import { type Graph, lookUp } from "../workflow/graph.ts";
import { adaptOperator } from "./adapt-operator.ts";
import type { Services } from "./services.ts";
import type { Setting } from "./setting.ts";
import { spreadOverWorkers } from "./spread-over-workers.ts";

export function makeLoops({ nodes, ends }: Graph, services: Services): Map<string, Loop> {
  return new Map(
    [...ends].map(([start, end]) => [start, new Loop(lookUp(nodes, start), lookUp(nodes, end), services)]),
  );
}

/** `given` holds the roles of a lane's own Loop Start and Loop End. */
export function makeSchedule(
  outline: readonly RegionOutline[],
  setting: Setting,
  loops: ReadonlyMap<string, Loop>,
  openLane: OpenLane,
  given: ReadonlyMap<string, Role> = new Map(),
): Schedule {
  const { graph, plan, services, instruments } = setting;

  function workersFor(worker: WorkerOutline): WorkerPlan[] {
    const node = lookUp(graph.nodes, worker.id);
    const { id, definition, properties } = node;
    const wrap = (role: Role): Role => instruments.wrapRole?.(role, id) ?? role;
    if ("role" in definition) {
      const loop = lookUp(loops, lookUp(graph.nests, id).at(-1) ?? id);
      return [{ ...worker, role: given.get(id) ?? wrap({ kind: definition.role, operator: loop }) }];
    }
    const roleFor = (counted: boolean): Role =>
      wrap({ kind: "operator", operator: adaptOperator(node, definition, services, counted) });
    const count =
      definition.type === "map" || definition.type === "filter" ? Number(properties["workers"] ?? 1) : 1;
    return count > 1
      ? spreadOverWorkers(worker, count, roleFor, graph)
      : [{ ...worker, role: roleFor(true) }];
  }

  const concurrent = (loop: string): boolean => !given.has(loop) && concurrencyOf(graph, loop) > 1;
  const depth = outline[0]?.loops.findIndex((loop) => given.has(loop)) ?? -1;
  const regions: RegionPlan[] = [];
  for (const region of outline) {
    const loop = region.loops.slice(depth + 1).find(concurrent);
    if (loop === undefined) regions.push({ ...region, workers: region.workers.flatMap(workersFor) });
    else if (region.workers.some(({ id }) => id === loop)) {
      const inside = outline.filter((each) => each.loops.includes(loop));
      regions.push(concurrentRegion(loop, inside, setting, lookUp(loops, loop), openLane));
    }
  }
  return { regions, loopStartStateUris: new Map(Object.entries(plan.loopStartStateUris)) };
}
