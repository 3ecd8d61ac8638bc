// A call's span, for a step on another thread. Each thread has an OpenTelemetry context of its own.
import type { RunEvent, Surround } from "../../run/events.ts";

/** OpenTelemetry's `SpanContext` as plain data. */
export interface SpanIds {
  readonly traceId: string;
  readonly spanId: string;
  readonly traceFlags: number;
  readonly traceState: string | undefined;
}

/** By `callStarted` event, while a run is traced. */
export const spanIds = new WeakMap<RunEvent, SpanIds>();

export async function enterSpan({ traceState, ...ids }: SpanIds): Promise<Surround | undefined> {
  // Bundlers let an optional peer be absent only if its import is caught in place.
  const api = await import("@opentelemetry/api").catch(() => undefined);
  if (!api) return undefined;
  const { context, createTraceState, ROOT_CONTEXT, trace } = api;
  const span = { ...ids, isRemote: true, ...(traceState && { traceState: createTraceState(traceState) }) };
  return (work) => context.with(trace.setSpanContext(ROOT_CONTEXT, span), work);
}
