import {
  type Attributes,
  type Context,
  context,
  type Span,
  SpanStatusCode,
  trace,
  type Tracer,
} from "@opentelemetry/api";

/** A span, and those of its children that have not ended. None outlasts it, since a skip abandons them unseen. */
export class SpanTree {
  readonly span: Span;
  readonly #tracer: Tracer;
  readonly #context: Context;
  readonly #open = new Map<string, SpanTree>();
  #finishedAt: number | undefined;

  constructor(tracer: Tracer, parent: Context, name: string, attributes: Attributes) {
    this.span = tracer.startSpan(name, { attributes }, parent);
    this.#tracer = tracer;
    this.#context = trace.setSpan(parent, this.span);
  }

  readonly activate = <T>(work: () => T): T => context.with(this.#context, work);

  child(key: string): SpanTree | undefined {
    return this.#open.get(key);
  }

  begin(key: string, name: string, attributes: Attributes): void {
    if (!this.#open.has(key))
      this.#open.set(key, new SpanTree(this.#tracer, this.#context, name, attributes));
  }

  endChild(key: string, error?: Error | string, errorType?: string): void {
    this.#open.get(key)?.end(error, errorType);
    this.#open.delete(key);
  }

  /** Its work is over, though it is not known yet how that went. */
  finish(): void {
    this.#finishedAt = performance.now();
  }

  fail(message: string): void {
    this.span.setStatus({ code: SpanStatusCode.ERROR, message });
  }

  /** What was still at work within it has failed with it. */
  end(error?: Error | string, errorType?: string): void {
    const message = typeof error === "string" ? error : error?.message;
    for (const child of this.#open.values()) child.end(child.#finishedAt === undefined ? message : undefined);
    if (message !== undefined) this.fail(message);
    if (typeof error === "object") {
      this.span.setAttribute("error.type", errorType ?? error.name);
      this.span.recordException(error);
    }
    this.span.end(this.#finishedAt);
  }
}
