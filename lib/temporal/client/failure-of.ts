import {
  ActivityFailure,
  ApplicationFailure,
  CancelledFailure,
  TerminatedFailure,
  TimeoutFailure,
  type WorkflowFailedError,
} from "@temporalio/client";
import { RunError } from "../../run/run-error.ts";
import { errorOf, WORKERS_LOST } from "../fault.ts";
import type { Fault } from "../protocol.ts";

/** The error that a local run would have given, or else what became of the run on Temporal. */
export function failureOf(error: WorkflowFailedError): Error {
  const cause = error.cause instanceof ActivityFailure ? error.cause.cause : error.cause;
  if (cause instanceof CancelledFailure || cause instanceof TerminatedFailure)
    return new DOMException(`The run was ended on Temporal: ${cause.message}`, "AbortError");
  const [fault] = (cause instanceof ApplicationFailure && cause.details) || [];
  if (fault) return errorOf(fault as Fault);
  const reason =
    cause instanceof TimeoutFailure
      ? WORKERS_LOST
      : `the run failed on Temporal: ${(cause ?? error).message}`;
  return new RunError(reason, {}, { cause: error });
}
