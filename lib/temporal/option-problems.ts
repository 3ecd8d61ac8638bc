import { storeProblems } from "../iceberg/options.ts";
import { refuseUnknownKeys } from "../workflow/read-operator.ts";
import type { Problem } from "../validation/workflow-error.ts";
import type { TemporalOptions, TemporalRunOptions, WorkerOptions } from "./options.ts";

const texts = ["address", "namespace", "taskQueue", "apiKey", "profile"] as const;
const ofRun = ["store", "mode", "signal", "python", "directory"] as const;
const ofStore = ["commitEvery", "fresh", "resume", "outputBytes", "onResume"] as const;

export function runProblems(options: TemporalRunOptions): Problem[] {
  const { store, commitEvery, fresh, resume, outputBytes } = options;
  const problems = connectionProblems(options, [...ofRun, ...ofStore]);
  if (store instanceof URL || (typeof store === "string" && store !== ""))
    return [...problems, ...storeProblems(store, { commitEvery, fresh, resume, outputBytes })];
  return [...problems, { message: `options: "store" must be a shared folder's path or an s3:// address` }];
}

export function workerProblems(options: WorkerOptions): Problem[] {
  const { slots = 1 } = options;
  const problems = connectionProblems(options, ["slots", "print"]);
  if (Number.isInteger(slots) && slots >= 1) return problems;
  return [...problems, { message: `options: "slots" must be a whole number, 1 or more` }];
}

function connectionProblems(options: TemporalOptions, others: readonly string[]): Problem[] {
  const problems: Problem[] = [];
  const complain = (message: string): undefined => void problems.push({ message: `options: ${message}` });
  refuseUnknownKeys(options, [...texts, "tls", "s3", ...others], complain);
  for (const name of texts) {
    const value: unknown = options[name];
    if (value !== undefined && (typeof value !== "string" || value === ""))
      complain(`"${name}" must be text`);
  }
  if (!["undefined", "boolean", "object"].includes(typeof options.tls))
    complain(`"tls" must be true, false or an object`);
  return problems;
}
