/** The span of each iteration's call, in order, as the step of traced-flow.mjs describes it. */
export function callsOf(spans): string[] {
  const iterationOf = ({ parentSpanContext }) =>
    spans.find((span) => span.spanContext().spanId === parentSpanContext.spanId).attributes[
      "dalsegno.iteration"
    ];
  return spans
    .filter(({ name }) => name === "call chat")
    .toSorted((one, other) => iterationOf(one) - iterationOf(other))
    .map((span) => span.spanContext())
    .map(({ traceId, spanId, traceFlags, traceState }) =>
      [traceId, spanId, traceFlags, traceState?.serialize()].join(),
    );
}
