import type { TracedActor } from "../trace/records.ts";
import type { Moment } from "../summary/moment.ts";
import type { Roster } from "./roster.ts";

export type Port = Moment["ports"][string] & { readonly actor: TracedActor };

/** An operator's output: one port, or in a concurrent loop one for each lane. */
export function portsOf(roster: Roster, { ports }: Moment, operator: string): Port[] {
  // Of an operator's several workers, the one that has the operator's own id gathers what the others give.
  const gathering = roster.workersOf(operator).filter(({ id, lane }) => id === `${lane}worker:${operator}`);
  // Outside the lanes, a concurrent loop's Loop Start hands on what the body made, not what the body was given.
  const deepest = Math.max(...gathering.map(depthOf));
  const own = roster.loops.has(operator)
    ? gathering.filter((actor) => depthOf(actor) === deepest)
    : gathering;
  return own.flatMap((actor) => {
    const port = ports[actor.id];
    return port ? { ...port, actor } : [];
  });
}

function depthOf({ lane }: TracedActor): number {
  return lane.split("/lane:").length - (lane === "" ? 1 : 0);
}
