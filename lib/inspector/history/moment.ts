// A run at one point of its history. Every key has a prefix, so no id can be taken for `__proto__`.
import type { IterationRecord, PortRecord, TracedVariable, TraceRecord } from "../trace/records.ts";

export interface LoopMoment extends Pick<IterationRecord, "lane" | "loop" | "path" | "phase"> {
  /** The variables that the body sees, and those that the iteration left. */
  readonly seen: readonly TracedVariable[] | undefined;
  readonly left: readonly TracedVariable[] | undefined;
}

export interface Moment {
  /** By actor id. */
  readonly states: Record<string, string>;
  /** The actors that failed, which go on to be terminated like all others. */
  readonly failed: Record<string, true>;
  readonly ports: Record<string, Pick<PortRecord, "total" | "path" | "preview">>;
  readonly loops: Record<string, LoopMoment>;
}

export function copyMoment(moment?: Moment): Moment {
  return {
    states: { ...moment?.states },
    failed: { ...moment?.failed },
    ports: { ...moment?.ports },
    loops: { ...moment?.loops },
  };
}

/** Changes the moment's own four objects, and nothing that they hold. */
export function applyRecord({ states, failed, ports, loops }: Moment, record: TraceRecord): void {
  if (record.type === "state") {
    states[record.actor] = record.state;
    if (record.state === "failed") failed[record.actor] = true;
  } else if (record.type === "port") {
    const { actor, total, path, preview } = record;
    ports[actor] = { total, path, preview: preview ?? (total > 0 ? ports[actor]?.preview : undefined) };
  } else if (record.type === "iteration") {
    const key = `${record.lane}loop:${record.loop}`;
    loops[key] = advanceLoop(loops[key], record);
  }
}

function advanceLoop(before: LoopMoment | undefined, record: IterationRecord): LoopMoment {
  const { lane, loop, path, phase, variables } = record;
  if (phase === "began") {
    return {
      lane,
      loop,
      path,
      phase,
      seen: before?.phase === "jumped" ? before.left : undefined,
      left: undefined,
    };
  }
  if (phase === "output") return { lane, loop, path, phase, seen: variables, left: undefined };
  return { lane, loop, path, phase, seen: before?.seen, left: variables };
}
