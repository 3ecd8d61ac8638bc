import * as v from "valibot";
import { summary } from "../summary/summary.ts";
import { iteration, traceRecord } from "./records.ts";

/**
 * Stands for the middle of a trace that outgrew its limit: the run up to the record that follows, and as
 * many iterations as there is room for, each as it was when the middle was dropped.
 */
const gap = v.object({ type: v.literal("gap"), summary, iterations: v.array(iteration) });

/** What a trace file holds after its header. */
export const line = v.variant("type", [...traceRecord.options, gap]);

export type Gap = v.InferOutput<typeof gap>;
export type Line = v.InferOutput<typeof line>;
