// An event's way over the channel. A call's span comes back as the reply, for its step to run in.
import { type RunEvent, surroundings } from "../../run/events.ts";
import type { Question } from "../../run/questions/question.ts";
import { RunError, runErrorFrom } from "../../run/run-error.ts";
import { restoreVariables, saveForShow } from "../../snippets/javascript/saved-variables.ts";
import { type PackedError, packError, unpackError } from "../packed-result.ts";
import type { Calls } from "./calls.ts";
import { enterSpan, type SpanIds } from "./spans.ts";

export interface PackedEvent {
  readonly rest: object;
  readonly error: PackedError | undefined;
  /** As saved variables. */
  readonly question: string | undefined;
}

export interface OfListener {
  tell(event: PackedEvent): SpanIds | undefined;
}

export function tellEvent(listener: Pick<Calls<OfListener>, "call" | "send">, event: RunEvent): void {
  if (event.type !== "callStarted") return listener.send("tell", packEvent(event));
  const entered = listener.call("tell", packEvent(event)).then((span) => span && enterSpan(span));
  // A call does not fail for its span.
  surroundings.set(
    event,
    entered.catch(() => undefined),
  );
}

function packEvent(event: RunEvent): PackedEvent {
  const { error, question, ...rest } = event as { error?: Error; question?: Question };
  const placed = error && (error instanceof RunError ? error : runErrorFrom({ cause: error }));
  return { rest, error: placed && packError(placed), question: question && saveForShow({ question }) };
}

export function unpackEvent({ rest, error, question }: PackedEvent): RunEvent {
  return {
    ...rest,
    ...(error && { error: unpackError(error) }),
    ...(question && restoreVariables(question)),
  } as RunEvent;
}
