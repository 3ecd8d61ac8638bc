// Lanes run ahead of the iteration that is asked for, or are through with it long before. So what they show of it
// is taken from its own records, and not from what they hold at its last message.
import type { Filter } from "../protocol.ts";
import { applyRecord, copyMoment, isLaneOf, type Moment } from "../summary/moment.ts";
import type { MessageRecord, Path, TraceRecord } from "../trace/records.ts";
import type { Scene } from "./chapter.ts";
import type { History } from "./history.ts";

/** A long iteration is read from its last chapters. The first of them says what came before. */
const MOST_CHAPTERS = 8;

export function withOwnLanes(history: History, filter: Filter, at: number, moment: Moment): Moment {
  const { workflow, summary, nests, chapters } = history;
  const wanted = nests.get(filter.loop ?? "") ?? [];
  const regionOf = new Map(
    workflow?.regions.flatMap(({ operators, loops }) => operators.map((id) => [id, loops])),
  );
  const inLanes = new Map(
    summary.actors.flatMap(({ id, lane, operators: [operator = ""] }) => {
      const nest = regionOf.get(operator) ?? [];
      return lane !== "" && nest[0] === wanted[0] ? [[id, nest]] : [];
    }),
  );
  if (inLanes.size === 0) return moment;

  /** Undefined for what is of no lane of these loops. */
  const fits = (nest: readonly string[] | undefined, path: Path = []): boolean | undefined =>
    nest && nest[0] === wanted[0]
      ? path.every(
          (iteration, depth) =>
            nest[depth] !== wanted[depth] || [null, iteration].includes(filter.path[depth] ?? null),
        )
      : undefined;
  const actorFits = (actor: string, { path }: { path?: Path | undefined }): boolean | undefined =>
    fits(inLanes.get(actor), path);
  const loopFits = (
    _: string,
    { lane, loop, path }: { lane: string; loop: string; path: Path },
  ): boolean | undefined => fits(lane === "" ? undefined : nests.get(loop), path);

  const read = chapters.filter((each) => each.first <= at && each.mayMatch(filter)).slice(-MOST_CHAPTERS);
  const laneOf = new Map(summary.actors.map(({ id, lane }) => [id, lane]));
  const isAtIt = new Map<string | undefined, boolean | undefined>();
  function belongs(record: TraceRecord): boolean | undefined {
    if (record.type === "iteration") return isAtIt.set(record.lane, loopFits("", record)).get(record.lane);
    if (record.type === "called") return isAtIt.get(laneOf.get(record.actor));
    return (record.type === "port" || record.type === "threw") && actorFits(record.actor, record);
  }

  let own: Moment | undefined;
  for (const chapter of read) {
    const { start, records } = chapter.upTo(at);
    own ??= copyMoment(start);
    for (const record of records) if (belongs(record)) applyRecord(own, record);
  }
  return {
    ...moment,
    ports: replace(moment.ports, own?.ports, actorFits),
    threw: replace(moment.threw, own?.threw, actorFits),
    // The actors around the lanes may not have come to that iteration, and then have nothing to say of it.
    loops: Object.fromEntries(
      Object.entries(replace(moment.loops, own?.loops, loopFits)).filter(
        ([, { loop, path }]) => !wanted.includes(loop) || fits(nests.get(loop), path),
      ),
    ),
  };
}

/** A lane may end its last iteration only when its loop does. The iteration itself ended when it was handed on. */
export function endOfIteration(
  { summary }: History,
  { loop, path }: Filter,
  lastScenes: readonly Scene[],
): number | undefined {
  const isInOwnLane = ({ from, to }: MessageRecord): boolean =>
    summary.actors.some(
      ({ id, lane }) => (id === from || id === to) && loop !== undefined && isLaneOf(loop, lane),
    );
  const messages = lastScenes.map(({ message }) => message);
  const outside = messages.findLast((message) => !isInOwnLane(message));
  const hasEnded = messages.some(
    (each) => each.name === "regionCompleted" && each.note && each.loop === loop && !isInOwnLane(each),
  );
  return (hasEnded && !path.includes(null) ? outside : messages.at(-1))?.number;
}

function replace<T>(
  all: Record<string, T>,
  own: Record<string, T> = {},
  fits: (key: string, value: NoInfer<T>) => boolean | undefined,
): Record<string, T> {
  return Object.fromEntries([
    ...Object.entries(all).filter(([key, value]) => fits(key, value) === undefined),
    ...Object.entries(own).filter(([key, value]) => fits(key, value)),
  ]);
}
