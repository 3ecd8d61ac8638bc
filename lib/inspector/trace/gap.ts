import * as v from "valibot";
import { summary } from "../summary/summary.ts";
import { traceRecord } from "./records.ts";

/** Stands for the middle of a trace that outgrew its limit: the run up to the record that follows. */
const gap = v.object({ type: v.literal("gap"), summary });

/** What a trace file holds after its header. */
export const line = v.variant("type", [...traceRecord.options, gap]);

export type Gap = v.InferOutput<typeof gap>;
export type Line = v.InferOutput<typeof line>;
