import type { RunEvent } from "../../run/events.ts";
import { RunError } from "../../run/run-error.ts";
import type { ActorWatch } from "./actor-watch.ts";
import { describeObjects } from "./describe-rows.ts";
import { clip, clipError } from "./describe-value.ts";
import type { TracedFailure, TraceRecord } from "./records.ts";

/** For a cell that somebody is to approve. */
const ROOM = 2000;

export function describeEvent(event: RunEvent, actors: ActorWatch): TraceRecord | undefined {
  switch (event.type) {
    case "started":
    case "resumed":
      return { type: "status", status: "running" };
    case "paused":
      return { type: "status", status: "paused", reason: event.reason && clipError(event.reason) };
    case "parked":
    case "completed":
    case "cancelled":
      return { type: "status", status: event.type };
    case "failed":
      return { type: "status", status: "failed", failure: describeFailure(event.error) };
    case "warning":
      return { type: "warning", operator: event.operator, message: clipError(event.message) };
    case "retrying":
    case "waiting": {
      const worker = actors.workerAt(event.operator, numbersOf(event.iterations));
      if (!worker) return undefined;
      if (event.type === "retrying") {
        return {
          type: "wait",
          actor: worker.id,
          reason: "retry",
          attempt: event.attempt - 1,
          delay: event.delay,
        };
      }
      if (event.reason === "breakpoint" && worker.worker?.role.kind === "loopStart")
        worker.set.loops.note(event.operator, "stopped");
      return { type: "wait", actor: worker.id, reason: event.reason };
    }
    case "iterationSkipped": {
      const { loop, iteration, operator, message, attempts } = event;
      return {
        type: "skipped",
        loop,
        path: actors.pathOfSkip(loop, iteration),
        operator,
        message: clip(message, 300),
        attempts,
      };
    }
    case "asked": {
      const { id, operator, iterations, rows, columns } = event.question;
      return {
        type: "asked",
        id,
        operator,
        path: numbersOf(iterations),
        total: rows.length,
        preview: describeObjects(rows, ROOM),
        columns: Object.entries(columns).map(([name, type]) => ({ name, type })),
      };
    }
    case "answered":
      return { type: "answered", id: event.id };
    case "variablesEdited":
      actors.get("controller")?.set.loops.note(event.loop, "edited");
      return undefined;
    default:
      return undefined;
  }
}

function numbersOf(iterations: RunError["iterations"]): number[] {
  return iterations.map(({ iteration }) => iteration);
}

function describeFailure(error: Error): TracedFailure {
  if (!(error instanceof RunError)) return { reason: clipError(error.message), iterations: [] };
  const { reason, operator, snippet, line, code, iterations } = error;
  return { reason: clipError(reason), operator, snippet, line, code, iterations: [...iterations] };
}
