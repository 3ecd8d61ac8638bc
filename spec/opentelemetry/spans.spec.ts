import { context, createTraceState, SpanStatusCode, trace } from "@opentelemetry/api";
import { AsyncLocalStorageContextManager } from "@opentelemetry/context-async-hooks";
import {
  BasicTracerProvider,
  InMemorySpanExporter,
  SimpleSpanProcessor,
} from "@opentelemetry/sdk-trace-base";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { range, step } from "../../lib/index.ts";
import { traceRun } from "../../lib/opentelemetry/index.ts";
import { callsOf } from "./calls-of.ts";

const exporter = new InMemorySpanExporter();
trace.setGlobalTracerProvider(
  new BasicTracerProvider({ spanProcessors: [new SimpleSpanProcessor(exporter)] }),
);
context.setGlobalContextManager(new AsyncLocalStorageContextManager().enable());

/** Each span as its path from the caller's, with its number, and its message if it failed. */
async function spansOf(start) {
  exporter.reset();
  await trace.getTracer("spec").startActiveSpan("request", async (request) => {
    await traceRun(start(), { name: "run" }).result.catch(() => {});
    request.end();
  });
  const spans = exporter.getFinishedSpans();
  function pathOf({ name, attributes, parentSpanContext }) {
    const parent = spans.find((span) => span.spanContext().spanId === parentSpanContext?.spanId);
    const own = `${name.split(" ").at(-1)}${attributes["dalsegno.iteration"] ?? attributes["dalsegno.attempt"] ?? ""}`;
    return parent ? `${pathOf(parent)}/${own}` : own;
  }
  const lines = spans.map(
    (span) => pathOf(span) + (span.status.code === SpanStatusCode.ERROR ? " failed" : ""),
  );
  return {
    spans,
    lines: lines
      .toSorted()
      .slice(1)
      .map((line) => line.replace(/^request\//, "")),
  };
}

function fail(): never {
  throw new Error("busy");
}

for (const concurrency of [undefined, 2]) {
  test(`attempts lie in iterations, in the run, in the caller's span, with concurrency ${concurrency}`, async () => {
    const flow = range(2).loop({
      id: "a",
      each: { row: "outer" },
      concurrency,
      onError: "skip",
      body: (one) =>
        one.loop({
          id: "b",
          each: { times: 1 },
          body: (same) =>
            same.filter(({ outer, attempt }) => (outer.n === 1 || attempt === 1 ? fail() : true), {
              id: "call",
              retry: { attempts: 2, delay: 0 },
            }),
        }),
    });
    const { lines, spans } = await spansOf(() => flow.start());
    assert.equal(lines, [
      "run",
      "run/a0",
      "run/a0/b0",
      "run/a0/b0/call1 failed",
      "run/a0/b0/call2",
      "run/a1 failed",
      "run/a1/b0 failed",
      "run/a1/b0/call1 failed",
      "run/a1/b0/call2 failed",
    ]);
    const run = spans.find(({ name }) => name === "run")!;
    assert.is(run.attributes["dalsegno.outcome"], "completed");
    assert.is(run.parentSpanContext?.spanId, spans.at(-1)!.spanContext().spanId);
    assert.is(spans.flatMap(({ events }) => events).filter(({ name }) => name === "retrying").length, 2);
  });
}

test("a failure, a refusal and a cancel leave no span open", async () => {
  const failing = range(2).loop({ id: "a", body: (one) => one.filter(({ i }) => i === 0 || fail()) });
  assert.equal((await spansOf(() => failing.start())).lines, ["run failed", "run/a0", "run/a1 failed"]);
  assert.equal((await spansOf(() => range(-1).start())).lines, ["run failed"]);

  const stop = new AbortController();
  const hanging = range(1).loop({
    id: "a",
    body: (one) => one.filter(() => new Promise(() => stop.abort())),
  });
  const { lines, spans } = await spansOf(() => hanging.start({ signal: stop.signal }));
  assert.equal([lines, spans.at(-2)!.attributes["dalsegno.outcome"]], [["run", "run/a0"], "cancelled"]);
});

test("a call is a span, which is active while its step runs, and tells the user's own error", async () => {
  class RateLimitError extends Error {}
  const chat = step(
    "chat",
    async (n: number) => {
      await Promise.resolve();
      trace.getTracer("spec").startSpan("fetch").end();
      if (n === 1) throw new RateLimitError("slow down");
      return n;
    },
    { retry: { attempts: 2, delay: 0 }, cost: () => 3 },
  );
  const flow = range(2).loop({
    id: "a",
    each: { rows: 1 },
    concurrency: 2,
    onError: "skip",
    body: (one) => one.map({ reply: ({ row }, { call }) => call(chat, row.n) }),
  });
  const { lines, spans } = await spansOf(() => flow.start());
  assert.equal(lines, [
    "run",
    "run/a0",
    "run/a0/chat",
    "run/a0/chat/fetch",
    "run/a1 failed",
    "run/a1/chat failed",
    "run/a1/chat/fetch",
    "run/a1/chat/fetch",
  ]);
  const calls = spans.filter(({ name }) => name === "call chat");
  const told = ["dalsegno.outcome", "dalsegno.attempts", "dalsegno.cost", "error.type"];
  assert.equal(
    calls.map(({ attributes }) => told.map((name) => attributes[name])),
    [
      ["made", 1, 3, undefined],
      ["failed", 2, 0, "RateLimitError"],
    ],
  );
});

test("lanes on threads have the spans that they have on the run's own", async () => {
  const module = new URL("../lanes/threads/coded-flow.mjs", import.meta.url);
  const { default: codedFlow } = await import(module.href);
  const options = { module, setup: { javascript: "const offset = 7" }, onAsk: () => ({ ok: true }) };
  const { lines } = await spansOf(() => codedFlow.start({ ...options, threads: 2 }));
  assert.is(lines.filter((line) => /^run\/rows\d\/.*\/twice$/.test(line)).length, 6);
  assert.equal(lines, (await spansOf(() => codedFlow.start(options))).lines);
});

test("a step on a thread runs in its call's span, with the caller's trace state", async () => {
  const module = new URL("traced-flow.mjs", import.meta.url);
  const { default: flow } = await import(module.href);
  const caller = {
    traceId: "a".repeat(32),
    spanId: "b".repeat(16),
    traceFlags: 1,
    traceState: createTraceState("vendor=1"),
  };
  exporter.reset();
  const { rows } = await context.with(
    trace.setSpanContext(context.active(), caller),
    () => traceRun(flow.start({ module, threads: 2 })).result,
  );
  const parents = rows.map(({ parent }) => parent);
  assert.equal(parents, callsOf(exporter.getFinishedSpans()));
  assert.match(parents[3], /^a{32},\w{16},1,vendor=1$/);
});

test.run();
