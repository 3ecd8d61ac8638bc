import type { RunEvent } from "../../run/events.ts";
import type { Question } from "../../run/questions/question.ts";
import { RunError } from "../../run/run-error.ts";
import type { ActorWatch } from "./actor-watch.ts";
import { describeObjects } from "./describe-rows.ts";
import { clipError } from "./describe-value.ts";
import type { AskedRecord, TracedFailure, TraceRecord } from "./records.ts";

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
    case "waiting": {
      if (event.reason !== "breakpoint") return undefined;
      const member = actors.workerAt(event.operator, numbersOf(event.iterations));
      if (member?.worker?.role.kind === "loopStart") member.set.loops.note(event.operator, "stopped");
      return undefined;
    }
    case "asked":
      return describeQuestion(event.question);
    case "answered":
      return { type: "answered", id: event.id };
    case "variablesEdited":
      actors.get("controller")?.set.loops.note(event.loop, "edited");
      return undefined;
    default:
      return undefined;
  }
}

export function describeQuestion(question: Question): AskedRecord {
  const { id, token, expiresAt, operator, iterations, rows, columns } = question;
  return {
    type: "asked",
    id,
    token,
    expiresAt: expiresAt?.getTime(),
    operator,
    path: numbersOf(iterations),
    total: rows.length,
    preview: describeObjects(rows, ROOM),
    columns: Object.entries(columns).map(([name, type]) => ({ name, type })),
  };
}

export function numbersOf(iterations: RunError["iterations"]): number[] {
  return iterations.map(({ iteration }) => iteration);
}

function describeFailure(error: Error): TracedFailure {
  if (!(error instanceof RunError)) return { reason: clipError(error.message), iterations: [] };
  const { reason, operator, snippet, line, code, iterations } = error;
  return { reason: clipError(reason), operator, snippet, line, code, iterations: [...iterations] };
}
