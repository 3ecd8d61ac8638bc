// Spans for a run, its iterations, attempts and calls, made from the run's events alone.
import { type Attributes, context, trace, type Tracer } from "@opentelemetry/api";
import { spanIds } from "../lanes/channel/spans.ts";
import { errorTypeOf } from "../run/attempts/attempt-teller.ts";
import { type OfAttempt, type RunEvent, surroundings } from "../run/events.ts";
import type { Execution } from "../execution/execution.ts";
import type { IterationPath } from "../run/loops/iteration.ts";
import { RunError } from "../run/run-error.ts";
import { SpanTree } from "./span-tree.ts";

export interface TraceOptions {
  /** By default, the global provider's tracer "dalsegno". */
  readonly tracer?: Tracer | undefined;
  /** Of the run's span: "dalsegno run" by default. */
  readonly name?: string | undefined;
  readonly attributes?: Attributes | undefined;
}

/** Records a run that has just been started, under the active span. Gives the execution back. */
export function traceRun<Started extends Pick<Execution, "events$">>(
  execution: Started,
  { tracer = trace.getTracer("dalsegno"), name = "dalsegno run", attributes = {} }: TraceOptions = {},
): Started {
  const spans = new RunSpans(new SpanTree(tracer, context.active(), name, attributes));
  execution.events$.subscribe({ next: (event) => spans.note(event), complete: () => spans.end() });
  return execution;
}

type OfIteration = IterationPath[number];

const keyOf = ({ loop, iteration }: OfIteration): string => `iteration ${iteration} ${loop}`;

class RunSpans {
  readonly #run: SpanTree;
  /** The loops whose spans follow their lanes, and not the order in which Loop End takes the iterations. */
  readonly #concurrent = new Set<string>();
  #error: Error | undefined;

  constructor(run: SpanTree) {
    this.#run = run;
  }

  note(event: RunEvent): void {
    const around = this.#within(
      ("iterations" in event ? event.iterations : "outer" in event && event.outer) || [],
    );
    switch (event.type) {
      case "iterationStarted":
        return this.#concurrent.has(event.loop) ? undefined : beginIteration(around, event);
      case "iterationRan":
        this.#concurrent.add(event.loop);
        return event.phase === "started"
          ? beginIteration(around, event)
          : around.child(keyOf(event))?.finish();
      case "iterationEnded":
        return around.endChild(keyOf(event));
      case "iterationSkipped":
        around.span.addEvent("iteration skipped", named(event, ["loop", "iteration", "operator", "message"]));
        return around.endChild(keyOf(event), event.message);
      case "attemptStarted":
        if (event.step !== undefined)
          return void callIn(around, event)?.span.setAttribute("dalsegno.attempts", event.attempt);
        return around.begin(
          attemptKey(event),
          `attempt ${event.operator}`,
          named(event, ["operator", "row", "attempt"]),
        );
      case "attemptEnded":
        return event.step === undefined
          ? around.endChild(attemptKey(event), event.error, event.errorType)
          : undefined;
      case "callStarted": {
        const parent = callerIn(around, event);
        parent.begin(callKey(event), `call ${event.step}`, named(event, ["operator", "row", "step"]));
        const { span, activate } = callIn(around, event)!;
        const { traceId, spanId, traceFlags, traceState } = span.spanContext();
        spanIds.set(event, { traceId, spanId, traceFlags, traceState: traceState?.serialize() });
        return void surroundings.set(event, activate);
      }
      case "callEnded":
        callIn(around, event)?.span.setAttributes(named(event, ["outcome", "cost"]));
        return callerIn(around, event).endChild(callKey(event), event.error, event.errorType);
      case "retrying":
        return void (callIn(around, event) ?? around).span.addEvent(
          "retrying",
          named(event, ["operator", "attempt", "delay", "message"]),
        );
      case "warning":
        return void around.span.addEvent("warning", named(event, ["operator", "message"]));
      case "failed":
        this.#error = event.error;
        if (event.error instanceof RunError && event.error.iterations.length > 0)
          this.#within(event.error.iterations).fail(event.error.reason);
        return this.#outcome("failed");
      case "completed":
      case "cancelled":
      case "parked":
        return this.#outcome(event.type === "parked" ? "waiting" : event.type);
      default:
        return undefined;
    }
  }

  end(): void {
    this.#run.end(this.#error, this.#error && errorTypeOf(this.#error));
  }

  #outcome(outcome: string): void {
    this.#run.span.setAttribute("dalsegno.outcome", outcome);
  }

  /** The innermost span on the path that is open. A resumed run may begin within an iteration. */
  #within(path: IterationPath): SpanTree {
    return path.reduce((around, at) => {
      beginIteration(around, at);
      return around.child(keyOf(at))!;
    }, this.#run);
  }
}

const attemptKey = ({ operator, row }: Pick<OfAttempt, "operator" | "row">): string =>
  `attempt ${row} ${operator}`;
const callKey = ({ operator, row, call }: OfAttempt): string => `call ${row} ${call} ${operator}`;

/** The attempt of the row or of the operator, where it has a span. */
function callerIn(around: SpanTree, { operator, row }: OfAttempt): SpanTree {
  return around.child(attemptKey({ operator, row })) ?? around.child(attemptKey({ operator })) ?? around;
}

function callIn(around: SpanTree, event: OfAttempt): SpanTree | undefined {
  return callerIn(around, event).child(callKey(event));
}

function beginIteration(around: SpanTree, at: OfIteration): void {
  around.begin(keyOf(at), `iteration ${at.loop}`, named(at, ["loop", "iteration"]));
}

function named<Key extends string>(
  event: { readonly [Name in Key]?: string | number | undefined },
  keys: Key[],
): Attributes {
  return Object.fromEntries(keys.map((key) => [`dalsegno.${key}`, event[key]]));
}
