import * as v from "valibot";
import { storeProblems } from "../iceberg/options.ts";
import { isRecord } from "../validation/is-record.ts";
import { optionProblems } from "../validation/option-problems.ts";
import type { Problem } from "../validation/workflow-error.ts";
import type { TemporalOptions, TemporalRunOptions, WorkerOptions } from "./options.ts";

const text = v.message(v.pipe(v.string(), v.nonEmpty()), "must be text");
/** The run or the store checks it, as for a local run. */
const checkedThere = v.unknown();

const localOnly = v.never("is for a run on this machine; on Temporal, questions wait in a journal");

const connection = {
  ...v.entriesFromList(["address", "namespace", "taskQueue", "apiKey", "profile"], text),
  tls: v.nullable(v.union([v.boolean(), v.object({})], "must be true, false or an object")),
  s3: checkedThere,
  journal: v.custom(
    (journal) => isRecord(journal) && journal["shared"] !== undefined,
    "must be in Postgres for workers to share it, as in postgres://host/database",
  ),
  version: text,
} satisfies Record<keyof TemporalOptions, unknown>;

const ofRun = {
  ...connection,
  ...v.entriesFromList(
    ["store", "mode", "signal", "python", "directory", "parameters", "inputs"],
    checkedThere,
  ),
  ...v.entriesFromList(["commitEvery", "fresh", "resume", "outputBytes", "onResume"], checkedThere),
  ...v.entriesFromList(["module", "operators", "job", "budget", "answers"], checkedThere),
} satisfies Record<keyof TemporalRunOptions, unknown>;

export function runProblems(options: TemporalRunOptions): Problem[] {
  const { store, commitEvery, fresh, resume, outputBytes } = options;
  const problems = optionProblems("options", { ...ofRun, onAsk: localOnly }, options);
  if (v.is(v.union([v.instance(URL), text]), store))
    return [...problems, ...storeProblems(store, { commitEvery, fresh, resume, outputBytes })];
  return [...problems, { message: `options: "store" must be a shared folder's path or an s3:// address` }];
}

export function workerProblems(options: WorkerOptions): Problem[] {
  const slots = v.message(
    v.pipe(v.number(), v.integer(), v.minValue(1)),
    "must be a whole number, 1 or more",
  );
  const modules = v.custom(
    (urls) =>
      Array.isArray(urls) && urls.every((url) => URL.canParse(url) && new URL(url).protocol === "file:"),
    `must be a list of files' URLs, such as [new URL("./flow.ts", import.meta.url)]`,
  );
  const functions = v.entriesFromList(["print", "onActivity"], v.function("must be a function"));
  return optionProblems("options", { ...connection, slots, modules, ...functions }, options);
}
