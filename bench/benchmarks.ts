import type { Benchmark } from "./harness/row.ts";

/** By the name that `npm run bench` takes. Each is loaded, and run, in a process of its own. */
export const benchmarks: Readonly<Record<string, () => Promise<{ measure: Benchmark }>>> = {
  calls: () => import("./journal/calls.ts"),
  "row-loop": () => import("./loops/row-loop.ts"),
  concurrent: () => import("./loops/concurrent.ts"),
  relational: () => import("./tables/relational.ts"),
  csv: () => import("./files/csv.ts"),
  parquet: () => import("./files/parquet.ts"),
  threads: () => import("./loops/threads.ts"),
  temporal: () => import("./temporal/workers.ts"),
  "journal-size": () => import("./journal/size.ts"),
  "journal-jobs": () => import("./journal/jobs.ts"),
  sql: () => import("./tables/sql.ts"),
  "k-means": () => import("./tables/k-means.ts"),
  folders: () => import("./tables/folders.ts"),
  nested: () => import("./loops/nested.ts"),
  scaling: () => import("./loops/scaling.ts"),
  memory: () => import("./loops/memory.ts"),
  streaming: () => import("./loops/streaming.ts"),
  "start-up": () => import("./loops/start-up.ts"),
  "slow-call": () => import("./loops/slow-call.ts"),
  store: () => import("./store/overhead.ts"),
  "store-commits": () => import("./store/every-iteration.ts"),
  "store-memory": () => import("./store/accumulation.ts"),
};

/** What runs when none is named, and what docs/performance.md shows. */
export const published: readonly string[] = [
  "calls",
  "row-loop",
  "concurrent",
  "relational",
  "csv",
  "parquet",
  "threads",
  "temporal",
  "journal-size",
  "journal-jobs",
];
