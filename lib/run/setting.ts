import type { Plan } from "../workflow/plan/plan-graph.ts";
import type { Graph } from "../workflow/graph.ts";
import type { Instruments } from "./instruments.ts";
import type { RunOptions } from "./options.ts";
import type { Services } from "./services.ts";

/** An accepted workflow, and what it takes to make actors for it. */
export interface Setting {
  readonly graph: Graph;
  readonly plan: Plan;
  readonly services: Services;
  readonly instruments: Instruments;
  readonly inspect: RunOptions["inspect"];
}
