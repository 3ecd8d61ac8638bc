import type { Place, Query, Step, UnderWay, View } from "../protocol.ts";
import { byPath } from "../summary/iteration-table.ts";
import { NO_CALLS, operatorKey } from "../summary/summary.ts";
import { isOver } from "../trace/is-over.ts";
import type { Scene } from "./chapter.ts";
import { endOfIteration, focusOn } from "./focus.ts";
import type { History } from "./history.ts";
import { listLoop } from "./list-loop.ts";
import { Search } from "./search.ts";

/** How many messages the timeline shows at once. */
const WINDOW = 48;
const most = { questions: 20, underWay: 50 };

/** Answers the page's one question: what was everything like at this message, and what came around it? */
export function makeView(history: History, query: Query): Omit<View, "title" | "source"> {
  const { revision, workflow, summary, messages, dropped } = history;
  const { actors, now, warnings, questions, unanswered, breakpoints } = summary;
  const { filter } = query;
  const search = new Search(history.chapters, filter);
  const first = search.from(0, 1)[0]?.message.number;
  const last = search.upTo(messages, 1)[0]?.message.number;
  const { loop, path } = filter;
  const chosen =
    loop !== undefined && path.some((iteration) => iteration !== null) ? { loop, path } : undefined;

  let at = messages;
  if (query.at !== undefined) at = search.upTo(query.at, 1)[0]?.message.number ?? first ?? messages;
  else if (chosen && isOver(history.iterations.get(chosen.loop, chosen.path)?.state ?? "done"))
    at = endOfIteration(history, chosen, search.upTo(messages, WINDOW)) ?? messages;
  const chapter = at === messages ? undefined : history.chapters.findLast((each) => each.first <= at);
  const moment = chapter?.momentAt(at) ?? now;
  const [failure, underWay] = [failureOf(history), underWayIn(history)];
  const stop = underWay.find(({ state }) => state === "breakpoint");
  // Lanes run ahead of the iteration at which a run has stopped, and that is the one to see.
  const halt = at >= (failure?.message ?? messages) ? (placeOfFailure(failure) ?? placeOf(stop)) : undefined;

  return {
    revision,
    outline: workflow && actors.length !== query.actors ? { workflow, actors } : undefined,
    status: now.status,
    reason: history.status?.reason,
    stopped: stop?.operator,
    failure,
    warnings,
    messages,
    dropped,
    underWay: underWay.slice(0, most.underWay),
    unfinished: underWay.length,
    places: Object.values(now.loops).flatMap(({ lane, ...place }) =>
      lane === "" ? { loop: place.loop, path: place.path, phase: place.phase, total: place.total } : [],
    ),
    work: workOf(history),
    questions: Object.values(questions).slice(0, most.questions),
    unanswered,
    breakpoints,
    matches: first === undefined || last === undefined ? undefined : { first, last },
    at,
    ...focusOn(history, chosen ?? halt, at, moment),
    steps: stepsOf(windowAround(search, at, query.from)),
    loops: query.loops.flatMap((listing) => listLoop(history, listing) ?? []),
  };
}

function placeOf(each: UnderWay | undefined): Place | undefined {
  return each?.loop === undefined ? undefined : { loop: each.loop, path: each.path };
}

function placeOfFailure({ iterations = [] }: Partial<View["failure"]> = {}): Place | undefined {
  const loop = iterations.at(-1)?.loop;
  return loop === undefined ? undefined : { loop, path: iterations.map(({ iteration }) => iteration) };
}

/** Open tasks, then the operators at work and the iterations under way that those do not tell of. */
function underWayIn(history: History): UnderWay[] {
  const { summary, iterations, status } = history;
  if (status && isOver(status.status)) return [];
  const tasks = Object.values(summary.now.tasks).map((task) => ({
    ...task,
    loop: history.nestOf(task.operator)[task.path.length - 1],
  }));
  // An attempt that has made a call is told of by the call.
  const placeOfTask = ({ path, operator, row }: UnderWay): string => `${path.join()} ${row} ${operator}`;
  const calling = new Set(tasks.filter(({ step }) => step !== undefined).map(placeOfTask));
  const all: UnderWay[] = tasks.filter((each) => each.step !== undefined || !calling.has(placeOfTask(each)));
  const told = new Set(tasks.map(({ path, operator }) => `${path.join()} ${operator}`));
  for (const {
    id,
    operators: [operator = ""],
  } of summary.actors) {
    const path = summary.now.busy[id];
    if (path && !told.has(`${path.join()} ${operator}`))
      all.push({ operator, path, loop: history.nestOf(operator).at(-1), state: "running" });
  }
  const within = new Set<string>();
  const note = ({ loop = "", path }: UnderWay): void =>
    history.nests
      .get(loop)
      ?.forEach((each, depth) => within.add(`${path.slice(0, depth + 1).join()} ${each}`));
  all.forEach(note);
  for (const { loop, path } of iterations.unfinished().toSorted((a, b) => b.path.length - a.path.length)) {
    if (!within.has(`${path.join()} ${loop}`)) all.push({ loop, path });
    note({ loop, path });
  }
  return all.toSorted(byPath);
}

function workOf({ workflow, summary: { actors, work, calls } }: History): View["work"] {
  const times = new Map<string | undefined, number>();
  for (const { id, operators } of actors)
    times.set(operators[0], (times.get(operators[0]) ?? 0) + (work[id] ?? 0));
  return (workflow?.operators ?? []).map(({ id }) => ({
    operator: id,
    ms: times.get(id) ?? 0,
    ...(calls[operatorKey(id)] ?? NO_CALLS),
  }));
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
