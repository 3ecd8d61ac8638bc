// What a served job is started with, as text from which any process can start it again.
import { type RecordBatch, Table } from "apache-arrow";
import type { RunOptions } from "../run/options.ts";
import { restoreVariables, saveVariables } from "../snippets/javascript/saved-variables.ts";
import { inputBatches } from "../tables/input-batches.ts";
import type { Workflow } from "../workflow/workflow.ts";
import { JobError } from "./errors.ts";

const START_BYTES = 16e6;

export type JobStart = Pick<RunOptions, "parameters" | "inputs" | "budget">;

export async function saveStart(
  workflow: Workflow,
  { parameters = {}, inputs = {}, budget }: JobStart,
): Promise<string> {
  const secret = Object.keys(parameters).find(
    (name) => parameters[name] !== undefined && workflow.parameters?.[name]?.secret,
  );
  if (secret !== undefined) {
    throw new JobError(
      "invalid",
      `the parameter ${JSON.stringify(secret)} is secret, so it is not kept for the process that takes the job up; ` +
        `declare its "env", and set that variable for each server`,
    );
  }
  let bytes = 0;
  const tables: [string, Table][] = [];
  for (const [id, rows] of Object.entries(inputs)) {
    const batches: RecordBatch[] = [];
    for await (const batch of inputBatches(rows)) {
      // An input may be endless.
      checkSize((bytes += batch.data.byteLength));
      batches.push(batch);
    }
    tables.push([id, new Table(batches)]);
  }
  const saved = saveVariables({ parameters, inputs: Object.fromEntries(tables), budget });
  checkSize(Buffer.byteLength(saved));
  return saved;
}

export const restoreStart = (saved: string): JobStart => restoreVariables(saved);

function checkSize(bytes: number): void {
  if (bytes <= START_BYTES) return;
  throw new JobError(
    "invalid",
    `a job's parameters and inputs may take ${START_BYTES / 1e6} MB; give it the path of a file to read instead`,
  );
}
