import type { Query, Step, View } from "../protocol.ts";
import type { Scene } from "./chapter.ts";
import type { History } from "./history.ts";
import { Search } from "./search.ts";

/** How many messages the timeline shows at once. */
const WINDOW = 48;

/** Answers the page's one question: what was everything like at this message, and what came around it? */
export function makeView(history: History, query: Query): Omit<View, "title" | "source"> {
  const { revision, workflow, actors, status, failure, warnings, messages, dropped } = history;
  const search = new Search(history.chapters, query.filter);
  const first = search.from(0, 1)[0]?.message.number;
  const last = search.upTo(messages, 1)[0]?.message.number;

  let at = messages;
  if (query.at !== undefined) at = search.upTo(query.at, 1)[0]?.message.number ?? first ?? messages;
  else if (query.filter.path.some((iteration) => iteration !== null)) at = last ?? messages;
  const chapter = at === messages ? undefined : history.chapters.findLast((each) => each.first <= at);

  return {
    revision,
    outline: workflow && actors.length !== query.actors ? { workflow, actors } : undefined,
    status,
    failure,
    warnings,
    messages,
    dropped,
    matches: first === undefined || last === undefined ? undefined : { first, last },
    at,
    moment: chapter?.momentAt(at) ?? history.now,
    steps: stepsOf(windowAround(search, at, query.from)),
    plots: query.plots.flatMap((loop) => history.series.get(loop)?.plot(loop) ?? []),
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
  return scenes.map(({ message, states }, position) => {
    const before = scenes[position - 1]?.states;
    const changed =
      before === states ? [] : Object.entries(states).filter(([id, state]) => before?.[id] !== state);
    return { message, changes: Object.fromEntries(changed) };
  });
}
