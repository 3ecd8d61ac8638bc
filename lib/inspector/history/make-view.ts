import type { Query, Step, View } from "../protocol.ts";
import { loopKey, type Moment } from "../summary/moment.ts";
import type { Scene } from "./chapter.ts";
import type { History } from "./history.ts";
import { endOfIteration, withOwnLanes } from "./own-lanes.ts";
import { Search } from "./search.ts";

/** How many messages the timeline shows at once. */
const WINDOW = 48;
const MOST_QUESTIONS = 20;

/** Answers the page's one question: what was everything like at this message, and what came around it? */
export function makeView(history: History, query: Query): Omit<View, "title" | "source"> {
  const { revision, workflow, summary, messages, dropped } = history;
  const { actors, now, warnings, work, questions, unanswered, breakpoints } = summary;
  const { filter } = query;
  const search = new Search(history.chapters, filter);
  const first = search.from(0, 1)[0]?.message.number;
  const last = search.upTo(messages, 1)[0]?.message.number;
  const isOfAnIteration = filter.path.some((iteration) => iteration !== null);

  let at = messages;
  if (query.at !== undefined) at = search.upTo(query.at, 1)[0]?.message.number ?? first ?? messages;
  else if (isOfAnIteration) at = endOfIteration(history, filter, search.upTo(messages, WINDOW)) ?? messages;
  const chapter = at === messages ? undefined : history.chapters.findLast((each) => each.first <= at);
  const moment = chapter?.momentAt(at) ?? now;

  return {
    revision,
    outline: workflow && actors.length !== query.actors ? { workflow, actors } : undefined,
    status: now.status,
    reason: history.status?.reason,
    stopped: stoppedIn(now),
    failure: failureOf(history),
    warnings,
    messages,
    dropped,
    busy: Object.keys(now.busy),
    places: Object.values(now.loops).flatMap(({ lane, loop, path, phase, total }) =>
      lane === "" ? { loop, path, phase, total } : [],
    ),
    work,
    questions: questions.slice(0, MOST_QUESTIONS),
    unanswered,
    breakpoints,
    matches: first === undefined || last === undefined ? undefined : { first, last },
    at,
    moment: isOfAnIteration && last !== undefined ? withOwnLanes(history, filter, at, moment) : moment,
    steps: stepsOf(windowAround(search, at, query.from)),
    plots: query.plots.flatMap((loop) => {
      const known = summary.loops[loopKey(loop)];
      return known
        ? { loop, ...known.series, slowest: known.slowest, skipped: known.skipped, skips: known.skips }
        : [];
    }),
  };
}

function stoppedIn({ states, waits, threw }: Moment): string | undefined {
  const isHeld = (id: string): boolean => states[id] === "paused" || states[id] === "waiting";
  return [
    ...Object.keys(threw),
    ...Object.keys(waits).filter((id) => waits[id]?.reason === "breakpoint"),
  ].find(isHeld);
}

/** The run's failure, with the worker that it came from and the message that told of it. */
function failureOf({ status, summary: { now, actors, failedAt, messages } }: History): View["failure"] {
  if (!status?.failure) return undefined;
  const { operator, iterations } = status.failure;
  const path = iterations.map(({ iteration }) => iteration).join();
  const workers = actors.filter(
    ({ id, kind, operators }) => kind === "worker" && operators[0] === operator && id in failedAt,
  );
  const actor = (workers.find(({ id }) => now.threw[id]?.path?.join() === path) ?? workers[0])?.id;
  return {
    ...status.failure,
    actor,
    message:
      actor === undefined ? Math.min(messages, ...Object.values(failedAt)) : (failedAt[actor] ?? messages),
  };
}

function windowAround(search: Search, at: number, from: number | undefined): Scene[] {
  if (from !== undefined) {
    const kept = search.from(from, WINDOW);
    const position = kept.findIndex(({ message }) => message.number === at);
    // With a neighbour on each side, so that the page always knows the next message and the one before.
    if (position > 0 && position < kept.length - 1) return kept;
  }
  const [before, after] = [search.upTo(at, WINDOW), search.from(at + 1, WINDOW)];
  const ahead = Math.min(after.length, Math.max(WINDOW / 2, WINDOW - before.length));
  return [...before.slice(ahead - WINDOW), ...after.slice(0, ahead)];
}

function stepsOf(scenes: readonly Scene[]): Step[] {
  return scenes.map(({ message, arrivedAfter, states }, position) => {
    const before = scenes[position - 1]?.states;
    const changed =
      before === states ? [] : Object.entries(states).filter(([id, state]) => before?.[id] !== state);
    return { message, arrivedAfter, changes: Object.fromEntries(changed) };
  });
}
