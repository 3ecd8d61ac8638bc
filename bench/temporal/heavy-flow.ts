// A function that keeps a core busy, in a module for workers to serve.
import { range } from "../dalsegno.ts";
import { lehmer } from "../loops/heavy-flow.ts";

export const ITERATIONS = 96;

export default range(ITERATIONS)
  .parameters({ steps: { type: "integer" } })
  .loop({
    each: { rows: 1 },
    concurrency: 4,
    body: (one) => one.map({ x: ({ row, steps }) => lehmer(row.n, steps).x }),
  });
