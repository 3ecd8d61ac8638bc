// A run at one point of its history. Every key has a prefix, so no id can be taken for `__proto__`.
import * as v from "valibot";
import {
  count,
  iteration,
  type IterationRecord,
  port,
  skipped,
  statusName,
  text,
  threw,
  type TraceRecord,
  variable,
  wait,
} from "../trace/records.ts";

const variables = v.optional(v.array(variable));

const loopMoment = v.object({
  ...v.pick(iteration, ["lane", "loop", "path", "phase", "total", "held"]).entries,
  /** The variables that the body sees, and those that the iteration left. */
  seen: variables,
  left: variables,
  edited: v.optional(v.boolean()),
  /** `seen` has been read, although Loop Start is not through. */
  stopped: v.optional(v.boolean()),
  skipped: v.optional(skipped),
});

const flags = v.record(text, v.literal(true));

export const moment = v.object({
  status: statusName,
  /** These seven are by actor id. */
  states: v.record(text, text),
  /** The actors that failed, which go on to be terminated like all others. */
  failed: flags,
  /** The workers that have run, and those that are inside a call to their operator. */
  ran: flags,
  busy: flags,
  ports: v.record(text, v.omit(port, ["type", "actor"])),
  /** Each holds until the worker's next call. */
  threw: v.record(text, threw),
  waits: v.record(text, wait),
  /** By `loopKey`: where each loop is in each lane, and how many of its iterations have ended in all. */
  loops: v.record(text, loopMoment),
  ended: v.record(text, count),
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
    waits: { ...from?.waits },
    loops: { ...from?.loops },
    ended: { ...from?.ended },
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
      now.busy[record.actor] = true;
      delete now.threw[record.actor];
      delete now.waits[record.actor];
      return;
    case "returned":
      delete now.busy[record.actor];
      return;
    case "threw":
      now.threw[record.actor] = record;
      return;
    case "wait":
      now.waits[record.actor] = record;
      return;
    case "skipped": {
      const entry = now.loops[loopKey(record.loop)];
      if (entry) now.loops[loopKey(record.loop)] = { ...entry, skipped: record };
      return;
    }
    case "port": {
      const { actor, total, path, preview, partial } = record;
      const before = total > 0 ? now.ports[actor]?.preview : undefined;
      now.ports[actor] = { total, path, preview: preview ?? before, partial };
      return;
    }
    case "iteration": {
      const [key, whole] = [loopKey(record.loop, record.lane), loopKey(record.loop)];
      now.loops[key] = advanceLoop(now.loops[key], record);
      if (endsIteration(record)) now.ended[whole] = (now.ended[whole] ?? 0) + 1;
    }
  }
}

/** True once for each. A lane's own loop is one that the actors around the lane go through as well, and in order. */
export function endsIteration({ lane, loop, phase }: IterationRecord): boolean {
  return (phase === "jumped" || phase === "exited") && !isLaneOf(loop, lane);
}

export function isLaneOf(loop: string, lane: string): boolean {
  return lane.replace(/#\d+\/$/, "").endsWith(`lane:${loop}`);
}

function advanceLoop(before: LoopMoment | undefined, record: IterationRecord): LoopMoment {
  const { lane, loop, path, phase, total, held, variables: now } = record;
  const place = { lane, loop, path, phase, total };
  if (phase === "began") return { ...place, seen: before?.phase === "jumped" ? before.left : undefined };
  if (phase === "output") return { ...place, edited: before?.edited, seen: now };
  if (phase === "stopped" && before) return { ...before, stopped: true, seen: now };
  if (phase !== "edited" || !before)
    return { ...place, held, skipped: before?.skipped, seen: before?.seen, left: now };
  const isInBody = before.phase === "began" || before.phase === "output";
  return { ...before, edited: true, ...(isInBody ? { seen: now } : { left: now }) };
}
