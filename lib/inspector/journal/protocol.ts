// What the page of a journal asks of the server, and what it gets.
import * as v from "valibot";
import type { Job } from "../../journal/index.ts";
import { answer } from "../protocol.ts";
import type { AskedRecord } from "../trace/records.ts";

/** Only the jobs whose names hold this text, and their questions. */
export const journalQuery = v.object({ find: v.string() });

export const journalCommand = v.variant("type", [
  answer,
  v.object({ type: v.literal("cancel"), job: v.string() }),
]);

export type JournalQuery = v.InferOutput<typeof journalQuery>;
export type JournalCommand = v.InferOutput<typeof journalCommand>;

/** Its dates are in milliseconds since 1970. */
export interface JobView extends Omit<Job, "startedAt" | "endedAt"> {
  readonly startedAt: number | undefined;
  readonly endedAt: number | undefined;
}

export interface JournalView {
  readonly title: string;
  /** The first of each, and how many there are. */
  readonly jobs: readonly JobView[];
  readonly jobCount: number;
  readonly questions: readonly (AskedRecord & { readonly job?: string | undefined })[];
  readonly unanswered: number;
}
