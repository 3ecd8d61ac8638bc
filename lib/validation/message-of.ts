// An error as one message, with its chain of causes, and blanked.
import { causesOf } from "../../actors/fatal.ts";
import { blank } from "./blank.ts";

/** For what may be an error of ours, whose class adds nothing. */
export function messageOf(error: unknown): string {
  if (!(error instanceof Error)) return blank(String(error));
  const isNamed = /^(Type|Range|Reference|Syntax|Timeout)Error$/.test(error.name);
  return withCauses(isNamed ? `${error.name}: ${error.message}` : error.message, error);
}

/** For what a user's code threw, which may be any value. */
export function thrownMessageOf(thrown: unknown): string {
  if (thrown instanceof Response) return blank(`it threw ${describeResponse(thrown)}`);
  if (!(thrown instanceof Error)) return blank(`it threw ${describeValue(thrown)}`);
  const { name, message } = thrown;
  return withCauses(name === "ColumnError" ? message : `${name}: ${message}`, thrown);
}

/** A cause that the message tells already is not repeated. */
function withCauses(message: string, error: Error): string {
  const causes = causesOf(error).flatMap(({ cause, errors }) => [
    // A connection that was refused at each of its addresses is an AggregateError without a message.
    ...(Array.isArray(errors) ? (errors as unknown[]).slice(0, 1) : []),
    cause,
  ]);
  let told = blank(message);
  for (const cause of causes) {
    const text = blank(describeCause(cause));
    if (!told.includes(text)) told += ` (caused by: ${text})`;
  }
  return told;
}

function describeCause(cause: unknown): string {
  if (cause instanceof Response) return describeResponse(cause);
  if (typeof cause === "string") return cause;
  // Any other object may be a request, with its headers.
  const { message } = Object(cause) as { message?: unknown };
  return typeof message === "string" ? message : "";
}

function describeResponse({ status, url }: Response): string {
  return `a response with status ${status}${url && ` from ${url}`}`;
}

function describeValue(value: unknown): string {
  try {
    return JSON.stringify(value) ?? String(value);
  } catch {
    return "something that is not an Error";
  }
}
