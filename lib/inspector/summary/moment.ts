// A run at one point of its history. Every key has a prefix, so no id can be taken for `__proto__`.
import * as v from "valibot";
import { isOver } from "../trace/is-over.ts";
import {
  path,
  phase,
  type PhaseRecord,
  port,
  statusName,
  task,
  text,
  threw,
  type TraceRecord,
  variable,
} from "../trace/records.ts";

const variables = v.optional(v.array(variable));

const loopMoment = v.object({
  ...v.pick(phase, ["lane", "loop", "path", "phase", "total", "held"]).entries,
  /** The variables that the body sees, and those that the iteration left. */
  seen: variables,
  left: variables,
  edited: v.optional(v.boolean()),
  /** What an edit has made of those that a failure left. */
  mended: variables,
  /** `seen` has been read, although Loop Start is not through. */
  stopped: v.optional(v.boolean()),
});

const flags = v.record(text, v.literal(true));

export const moment = v.object({
  status: statusName,
  /** These six are by actor id. */
  states: v.record(text, text),
  /** The actors that failed, which go on to be terminated like all others. */
  failed: flags,
  /** The workers that have run, and the iteration of each that is inside a call to its operator. */
  ran: flags,
  busy: v.record(text, path),
  ports: v.record(text, v.omit(port, ["type", "actor"])),
  /** Holds until the worker's next call. */
  threw: v.record(text, threw),
  /** By `loopKey`: where each set of actors is in each loop. */
  loops: v.record(text, loopMoment),
  /** Those that are open, by id. */
  tasks: v.record(text, task),
});

export type Moment = v.InferOutput<typeof moment>;
export type LoopMoment = v.InferOutput<typeof loopMoment>;

export function loopKey(loop: string, lane = ""): string {
  return `${lane}loop:${loop}`;
}

export function copyMoment(from?: Moment): Moment {
  return {
    status: from?.status ?? "running",
    states: { ...from?.states },
    failed: { ...from?.failed },
    ran: { ...from?.ran },
    busy: { ...from?.busy },
    ports: { ...from?.ports },
    threw: { ...from?.threw },
    loops: { ...from?.loops },
    tasks: { ...from?.tasks },
  };
}

/** Changes the moment's own objects, and nothing that they hold. */
export function applyRecord(now: Moment, record: TraceRecord): void {
  switch (record.type) {
    case "status":
      now.status = record.status;
      return;
    case "state":
      now.states[record.actor] = record.state;
      if (record.state === "running") now.ran[record.actor] = true;
      if (record.state === "failed") now.failed[record.actor] = true;
      else if (record.state !== "terminated") delete now.failed[record.actor];
      return;
    case "called":
      now.busy[record.actor] = record.path ?? [];
      if (record.actor in now.threw) tryAgain(now, record.actor);
      return;
    case "returned":
      delete now.busy[record.actor];
      return;
    case "threw":
      now.threw[record.actor] = record;
      return;
    case "task":
      if (isOver(record.state)) delete now.tasks[`task:${record.id}`];
      else now.tasks[`task:${record.id}`] = record;
      return;
    case "port": {
      const { actor, total, preview, partial } = record;
      const before = total > 0 ? now.ports[actor]?.preview : undefined;
      now.ports[actor] = { total, path: record.path, preview: preview ?? before, partial };
      return;
    }
    case "phase": {
      const key = loopKey(record.loop, record.lane);
      now.loops[key] = advanceLoop(now.loops[key], record);
    }
  }
}

/** The failure no longer stands for its iteration. */
function tryAgain(now: Moment, actor: string): void {
  const where = now.threw[actor]?.path?.join();
  delete now.threw[actor];
  for (const [key, each] of Object.entries(now.loops)) {
    if (each.phase === "failed" && each.path.join() === where)
      now.loops[key] = { ...each, phase: "output", left: undefined, mended: undefined };
  }
}

/** A lane's own loop is one that the actors around the lane go through as well, and in order. */
export function isInOwnLane({ loop, lane }: Pick<PhaseRecord, "loop" | "lane">): boolean {
  return lane.replace(/#\d+\/$/, "").endsWith(`lane:${loop}`);
}

function advanceLoop(before: LoopMoment | undefined, record: PhaseRecord): LoopMoment {
  const { lane, loop, total, held, variables: now } = record;
  const place = { lane, loop, path: record.path, phase: record.phase, total };
  if (record.phase === "began")
    return { ...place, seen: before?.phase === "jumped" ? before.left : undefined };
  if (record.phase === "output") return { ...place, edited: before?.edited, seen: now };
  if (record.phase === "stopped" && before) return { ...before, stopped: true, seen: now };
  if (record.phase !== "edited" || !before)
    return { ...place, held, edited: before?.edited, seen: before?.seen, left: now };
  const isInBody = before.phase === "began" || before.phase === "output";
  const reading = isInBody ? "seen" : before.phase === "failed" ? "mended" : "left";
  return { ...before, edited: true, [reading]: now };
}
