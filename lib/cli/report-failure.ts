import { blank } from "../validation/blank.ts";
import { exitStatus } from "./exit-status.ts";
import { printable } from "./format/printable.ts";
import { terminal } from "./terminal.ts";

/** Tells the user what went wrong, without a stack trace unless it is asked for. Gives the exit status. */
export function reportFailure(thrown: unknown): number {
  const error = thrown instanceof Error ? thrown : new Error(String(thrown));
  const text = blank(process.env.DALSEGNO_DEBUG ? (error.stack ?? error.message) : error.message);
  // A message may quote cells and ids.
  terminal.err(`dalsegno: ${text.split("\n").map(printable).join("\n")}\n`);
  // By name, because importing the classes would load the runtime.
  if (error.name === "UsageError") terminal.err("See dalsegno --help.\n");
  if (error.name === "WaitingError") return exitStatus.waiting;
  if (error.name === "UnreadError") return exitStatus.unread;
  return ["UsageError", "WorkflowError", "TraceError", "JobError"].includes(error.name)
    ? exitStatus.refused
    : exitStatus.failed;
}
