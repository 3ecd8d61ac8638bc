// A step with an instrumented client, which says in what span it found itself. Each thread that imports this has its SDK.
import { context, trace } from "@opentelemetry/api";
import { AsyncLocalStorageContextManager } from "@opentelemetry/context-async-hooks";
import { BasicTracerProvider } from "@opentelemetry/sdk-trace-base";
import { range, step } from "dalsegno";

trace.setGlobalTracerProvider(new BasicTracerProvider());
context.setGlobalContextManager(new AsyncLocalStorageContextManager().enable());

const chat = step(
  "chat",
  async (n, { attempt }) => {
    await Promise.resolve();
    if (n === 1 && attempt === 1) throw new Error("once");
    const { traceId, spanId, traceFlags, traceState } =
      trace.getTracer("client").startSpan("fetch").parentSpanContext ?? {};
    return [traceId, spanId, traceFlags, traceState?.serialize()].join();
  },
  { retry: { attempts: 2, delay: 0 } },
);

export default range(4).loop({
  id: "a",
  each: { rows: 1 },
  concurrency: 2,
  body: (one) => one.map({ parent: ({ row }, { call }) => call(chat, row.n) }),
});
