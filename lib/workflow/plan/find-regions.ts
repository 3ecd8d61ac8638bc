// Joins operators into regions over every link that may stream, unless that would make two regions wait for
// each other. Then it lines the regions up, each loop's together.
import { lookUp } from "../graph.ts";
import { findCycle, topologicalOrder } from "../topological-order.ts";
import { WorkflowError } from "../../validation/workflow-error.ts";
import type { Level, Unit } from "./levels.ts";

export interface Region {
  readonly id: string;
  readonly operators: readonly string[];
  /** The Loop Start ids around it, outermost first. */
  readonly loops: readonly string[];
}

type Group = Unit[];

export function findRegions(top: Level): Region[] {
  const regions: Region[] = [];
  const lineUp = (level: Level): void => {
    for (const group of groupUnits(level)) {
      const inner = group[0]?.inner;
      const operators = group.map(({ id }) => id);
      if (inner) lineUp(inner);
      else regions.push({ id: String(regions.length + 1), operators, loops: level.loops });
    }
  };
  lineUp(top);
  return regions;
}

function groupUnits(level: Level): Group[] {
  const units = inOrder(level.units);
  const groupOf = new Map(units.map((unit) => [unit, [unit]]));
  const stages = stagesOf(units);
  const linksInto = (group: Group): Unit["links"] =>
    group.flatMap((unit) => unit.links).filter(({ from }) => groupOf.get(from) !== group);

  /** Whether `later` needs `earlier` to have finished, and not just to be streaming straight to it. */
  function waitsFor(later: Group, earlier: Group): boolean {
    const reached = new Set([later]);
    for (const group of reached) {
      for (const link of linksInto(group)) {
        const source = lookUp(groupOf, link.from);
        if (source !== earlier) reached.add(source);
        else if (group !== later || !link.mayStream) return true;
      }
    }
    return false;
  }

  for (const unit of units) {
    for (const link of unit.links) {
      const source = lookUp(groupOf, link.from);
      const target = lookUp(groupOf, unit);
      if (!link.mayStream || source === target || stages.get(link.from) !== stages.get(unit)) continue;
      if (unit.links.length > 1 && (waitsFor(target, source) || waitsFor(source, target))) continue;
      for (const member of target) {
        source.push(member);
        groupOf.set(member, source);
      }
    }
  }

  const rank = new Map(units.map((unit, index) => [unit, index]));
  const groups = [...new Set(groupOf.values())];
  const stageOf = ([first]: Group): number => lookUp(stages, first!);
  return topologicalOrder(groups, (group) => linksInto(group).map(({ from }) => lookUp(groupOf, from)))
    .toSorted((a, b) => stageOf(a) - stageOf(b))
    .map((group) => group.toSorted((a, b) => lookUp(rank, a) - lookUp(rank, b)));
}

/** Puts questions off until all that needs no answer is done: other work, then asks, then loops that ask, and again. */
function stagesOf(units: readonly Unit[]): Map<Unit, number> {
  const stages = new Map<Unit, number>();
  const roundAfter = (unit: Unit): number => Math.ceil(lookUp(stages, unit) / 3);
  for (const unit of units) {
    const round = sourcesOf(unit).reduce((last, from) => Math.max(last, roundAfter(from)), 0);
    stages.set(unit, 3 * round + (unit.asks ? (unit.inner ? 2 : 1) : 0));
  }
  return stages;
}

const sourcesOf = (unit: Unit): Unit[] => unit.links.map(({ from }) => from);

function inOrder(units: readonly Unit[]): Unit[] {
  const order = topologicalOrder(units, sourcesOf);
  if (order.length === units.length) return order;
  const placed = new Set(order);
  const cycle = findCycle(new Set(units.filter((unit) => !placed.has(unit))), sourcesOf);
  const path = cycle.map(({ id }) => JSON.stringify(id)).join(" -> ");
  throw new WorkflowError([{ message: `loops wait for each other's results in a cycle, ${path}` }]);
}
