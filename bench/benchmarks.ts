import type { Benchmark } from "./harness/row.ts";

/** By the name that `npm run bench` takes. Each is loaded, and run, in a process of its own. */
export const benchmarks: Readonly<Record<string, () => Promise<{ measure: Benchmark }>>> = {
  "row-loop": () => import("./loops/row-loop.ts"),
  "one-step": () => import("./loops/one-step.ts"),
  nested: () => import("./loops/nested.ts"),
  relational: () => import("./tables/relational.ts"),
  "k-means": () => import("./tables/k-means.ts"),
  csv: () => import("./files/csv.ts"),
  parquet: () => import("./files/parquet.ts"),
  sql: () => import("./tables/sql.ts"),
  folders: () => import("./tables/folders.ts"),
  scaling: () => import("./loops/scaling.ts"),
  memory: () => import("./loops/memory.ts"),
  streaming: () => import("./loops/streaming.ts"),
  "start-up": () => import("./loops/start-up.ts"),
  "slow-call": () => import("./loops/slow-call.ts"),
  threads: () => import("./loops/threads.ts"),
  store: () => import("./store/overhead.ts"),
  "store-commits": () => import("./store/every-iteration.ts"),
  "store-memory": () => import("./store/accumulation.ts"),
  "journal-size": () => import("./journal/size.ts"),
  "journal-jobs": () => import("./journal/jobs.ts"),
  temporal: () => import("./temporal/workers.ts"),
};

/** Those that run only when named, because they are slow or need a server. */
export const onlyWhenNamed: readonly string[] = ["store-commits", "store-memory", "journal-size", "temporal"];
