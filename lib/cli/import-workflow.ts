import { spawnSync } from "node:child_process";
import { realpathSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { fileError, LineError } from "../files/file-error.ts";
import { WorkflowError } from "../validation/workflow-error.ts";

/** Runs a JavaScript module and takes its default export, without validating it. */
export async function importWorkflow(path: string): Promise<{ workflow: unknown; directory: string }> {
  try {
    const file = realpathSync(path);
    const module = (await import(pathToFileURL(file).href).catch((error: unknown) => {
      const line = lineOf(error, file);
      throw line ? new LineError(line, String(error)) : new Error(String(error));
    })) as { default?: unknown };
    if (module.default === undefined) throw new Error("its default export must be a workflow");
    return { workflow: module.default, directory: dirname(resolve(path)) };
  } catch (error) {
    throw new WorkflowError([{ message: fileError("read", path, error).message }]);
  }
}

function lineOf(error: unknown, file: string): number | undefined {
  const after = (place: string, text = "") => Number.parseInt(text.split(`${place}:`)[1] ?? "") || undefined;
  const line = error instanceof Error ? after(pathToFileURL(file).href, error.stack) : undefined;
  if (line || !(error instanceof SyntaxError)) return line;
  // Node tells where a module fails to parse only when it prints the error itself.
  return after(file, spawnSync(process.execPath, ["--check", file], { encoding: "utf8" }).stderr);
}
