// What an error says about another attempt, read where HTTP clients put it.
import { millisecondsIn } from "../validation/duration.ts";

export interface Advice {
  readonly isFinal: boolean;
  /** In milliseconds. */
  readonly after: number;
}

type Fields = Readonly<Record<string, unknown>>;

/** Of the statuses from 400 to 499, those that a later attempt may not get. */
const PASSING = new Set([408, 409, 425, 429]);

export function adviceOf(error: unknown): Advice {
  const parts = partsOf(error);
  const first = <T>(read: (part: Fields) => T | undefined): T | undefined =>
    parts.map(read).find((value) => value !== undefined);
  const status = first(statusOf) ?? 0;
  const isRefused =
    parts.some((part) => part["isRetryable"] === false) ||
    (status >= 400 && status < 500 && !PASSING.has(status));
  const retryable = first(({ retryable }) => (typeof retryable === "boolean" ? retryable : undefined));
  return { isFinal: !(retryable ?? !isRefused), after: Math.max(0, first(waitOf) ?? 0) };
}

/** The error, the responses that it holds, and what led to it, outermost first. */
function partsOf(error: unknown): Fields[] {
  const parts = new Set([error]);
  for (const part of parts) {
    if (!isObject(part)) continue;
    for (const key of ["response", "$response", "cause", "lastError"]) parts.add(part[key]);
  }
  return [...parts].filter(isObject);
}

function statusOf({ status, statusCode }: Fields): number | undefined {
  return [status, statusCode].find(
    (each): each is number => typeof each === "number" && each >= 100 && each < 600,
  );
}

function waitOf({ retryAfter, headers, responseHeaders }: Fields): number | undefined {
  const asked = retryAfter ?? retryAfterIn(headers ?? responseHeaders);
  const wait =
    asked instanceof Date
      ? asked.getTime() - Date.now()
      : typeof asked === "string"
        ? waitIn(asked.trim())
        : asked;
  return typeof wait === "number" && !Number.isNaN(wait) ? wait : undefined;
}

function retryAfterIn(headers: unknown): unknown {
  if (!isObject(headers)) return undefined;
  if (typeof headers["get"] === "function") return (headers as unknown as Headers).get("retry-after");
  return Object.entries(headers).find(([name]) => name.toLowerCase() === "retry-after")?.[1];
}

/** Seconds, a duration, or an HTTP date, whose oldest form does not say that it is in GMT. */
function waitIn(text: string): number {
  if (/^\d+(\.\d+)?$/.test(text)) return Number(text) * 1000;
  if (!/^[A-Z][a-z]{2}/.test(text)) return millisecondsIn(text);
  return Date.parse(text.endsWith("GMT") ? text : `${text} GMT`) - Date.now();
}

function isObject(value: unknown): value is Fields {
  return typeof value === "object" && value !== null;
}
