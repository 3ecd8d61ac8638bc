import type { Place, View } from "../protocol.ts";
import { byPath } from "../summary/iteration-table.ts";
import { isInOwnLane, type LoopMoment, type Moment } from "../summary/moment.ts";
import type { MessageRecord, Path } from "../trace/records.ts";
import type { Scene } from "./chapter.ts";
import type { History } from "./history.ts";
import { Lens } from "./lens.ts";

/** Without a `place`, each loop is in the iteration that the run has got to, and each operator in its latest. */
export function focusOn(
  history: History,
  place: Place | undefined,
  at: number,
  moment: Moment,
): Pick<View, "focus" | "moment"> {
  const actors = new Map(history.summary.actors.map((actor) => [actor.id, actor]));
  const operatorOf = (actor: string): string => actors.get(actor)?.operators[0] ?? "";
  const lens = place && new Lens(history, place, at);

  /** What is inside the nest comes from the iteration, and the rest from the moment. */
  function gather<T extends { path?: Path | undefined }>(
    pick: (from: Moment) => Record<string, T>,
    operatorIn: (key: string, value: T) => string,
  ): (T & { operator: string; key: string })[] {
    const listed = (from: Moment | undefined) =>
      Object.entries(from ? pick(from) : {}).map(([key, value]) => ({
        ...value,
        key,
        operator: operatorIn(key, value),
      }));
    return [
      ...listed(moment).filter(({ operator }) => !lens?.covers(operator)),
      ...listed(lens?.moment).filter(({ operator, path }) => lens?.fits(operator, path)),
    ];
  }

  // Of an operator's several workers, the one that has the operator's own id gathers what the others give.
  const ports = gather(({ ports: all }) => all, operatorOf)
    .filter(({ key, operator }) => key === `${actors.get(key)?.lane}worker:${operator}`)
    .toSorted((a, b) => byPath(a, b) || a.key.length - b.key.length);
  const loops = gather(
    ({ loops: all }) => all,
    (_, { loop }) => loop,
  ).toSorted(
    (a, b) =>
      (place ? 0 : Number(a.lane === "") - Number(b.lane === "")) || byPath(a, b) || newsIn(a) - newsIn(b),
  );
  const record = place && history.iterations.get(place.loop, place.path);
  const ofActors = <T>(pick: (from: Moment) => Record<string, T>): Record<string, T> =>
    lens?.ofActors(pick, moment) ?? pick(moment);
  const tasks: Record<string, number> = {};
  for (const task of Object.values(moment.tasks)) {
    const key = `${task.state} ${task.operator}`;
    if (!lens?.covers(task.operator) || lens.owns(task)) tasks[key] = (tasks[key] ?? 0) + 1;
  }
  return {
    moment: {
      status: moment.status,
      states: ofActors(({ states }) => states),
      failed: ofActors(({ failed }) => failed),
      ran: ofActors(({ ran }) => ran),
      busy: ofActors(({ busy }) => busy),
      tasks,
    },
    focus: {
      ports: lastOfEach(ports),
      loops: lastOfEach(loops),
      threw: gather(({ threw }) => threw, operatorOf).toSorted(byPath),
      chosen: lens && {
        ...place,
        record,
        tasks: lens.tasks,
        dropped: !lens.moment && history.dropped !== undefined && record !== undefined,
      },
    },
  };
}

/** Two sets of actors go through an iteration of a concurrent loop. This is how much one has to tell of it. */
function newsIn({ phase, seen, left, stopped }: LoopMoment): number {
  if (left) return phase === "failed" ? 2 : 3;
  return seen && (phase !== "began" || stopped) ? 1 : 0;
}

function lastOfEach<T extends { operator: string }>(sorted: readonly T[]): T[] {
  return [...new Map(sorted.map((each) => [each.operator, each])).values()];
}

/** A lane may end its last iteration only when its loop does. The iteration itself ended when it was handed on. */
export function endOfIteration(
  { summary }: History,
  { loop, path }: Place,
  lastScenes: readonly Scene[],
): number | undefined {
  const ofLanes = new Set(summary.actors.flatMap(({ id, lane }) => (isInOwnLane({ loop, lane }) ? id : [])));
  const messages = lastScenes.map(({ message }) => message);
  const outside = messages.filter(({ from, to }: MessageRecord) => !ofLanes.has(from) && !ofLanes.has(to));
  const hasEnded = outside.some((each) => each.name === "regionCompleted" && each.note && each.loop === loop);
  return (hasEnded && !path.includes(null) ? outside : messages).at(-1)?.number;
}
