// A worker in this process, whose activities are traced.
import { SpanStatusCode } from "@opentelemetry/api";
import {
  BasicTracerProvider,
  InMemorySpanExporter,
  SimpleSpanProcessor,
} from "@opentelemetry/sdk-trace-base";
import * as assert from "uvu/assert";
import { traceRun } from "../../../lib/opentelemetry/index.ts";
import { run, startWorker } from "../../../lib/temporal/index.ts";
import { callsOf } from "../../opentelemetry/calls-of.ts";
import { rejection } from "../../support/report.ts";
import { rowLoop } from "../probe.ts";
import { on, temporal, test } from "./cluster.ts";

test("each activity is a span with its iterations and calls, and a step runs in its call's", async () => {
  const exporter = new InMemorySpanExporter();
  const tracer = new BasicTracerProvider({ spanProcessors: [new SimpleSpanProcessor(exporter)] }).getTracer(
    "spec",
  );
  const module = new URL("../../opentelemetry/traced-flow.mjs", import.meta.url);
  const onActivity = (activity) => traceRun(activity, { tracer });
  const taskQueue = "traced";
  const worker = await startWorker({
    address: temporal.address,
    taskQueue,
    slots: 1,
    modules: [module],
    onActivity,
  });
  const iterations = () => {
    const spans = exporter.getFinishedSpans();
    const find = (context) => spans.find((span) => span.spanContext().spanId === context.spanId)!;
    return spans
      .filter(({ name }) => name.startsWith("iteration"))
      .map(({ attributes, parentSpanContext, status }) =>
        [
          attributes["dalsegno.iteration"],
          status.code === SpanStatusCode.ERROR,
          find(parentSpanContext).attributes["dalsegno.outcome"],
        ].join(" "),
      )
      .toSorted();
  };
  try {
    const { outputs } = await run((await import(module.href)).default.build(), on({ taskQueue, module }));
    assert.equal(
      [...outputs.aEnd].map(({ parent }) => parent),
      callsOf(exporter.getFinishedSpans()),
    );
    assert.equal(
      iterations(),
      [0, 1, 2, 3].map((i) => `${i} false completed`),
    );
    const calls = exporter.getFinishedSpans().filter(({ name }) => name === "call chat");
    assert.equal(
      calls
        .map(({ attributes, events }) => [attributes["dalsegno.attempts"], events.length].join(" "))
        .toSorted(),
      ["1 0", "1 0", "1 0", "2 1"],
    );

    exporter.reset();
    const failing = rowLoop(1, "output = table");
    failing.operators.after = { type: "filter", input: "end", where: "missing()", timeout: "1h" };
    await rejection(run(failing, on({ taskQueue })), "RunError");
    const failed = exporter.getFinishedSpans().filter(({ status }) => status.code === SpanStatusCode.ERROR);
    assert.equal(
      failed.map(({ name }) => name),
      ["attempt after", "dalsegno run"],
    );

    exporter.reset();
    await rejection(run(rowLoop(1, "missing()"), on({ taskQueue })), "RunError");
    assert.equal(iterations(), ["0 true failed"]);
  } finally {
    await worker.stop();
  }
});
