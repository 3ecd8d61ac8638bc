import { spawnSync } from "node:child_process";
import { realpathSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { fileError, LineError } from "../../files/file-error.ts";
import type { OperatorDefinition } from "../../operators/define-operator.ts";
import { WorkflowError } from "../../validation/workflow-error.ts";
import { enableTypeScript } from "./enable-typescript.ts";

export interface Imported {
  /** The default export, not yet validated. */
  readonly workflow: unknown;
  /** The export of that name: the custom operators that the workflow names by their type. */
  readonly operators: readonly OperatorDefinition[];
  readonly directory: string;
}

const isTypeScript = (path: string): boolean => /\.m?ts$/i.test(path);

/** Runs a module. With `byNode`, TypeScript is left to Node even where there is tsx. */
export async function importWorkflow(place: string | URL, { byNode = false } = {}): Promise<Imported> {
  const [path, search] = typeof place === "string" ? [place, ""] : [fileURLToPath(place), place.search];
  try {
    const file = realpathSync(path);
    if (isTypeScript(file) && !byNode) await enableTypeScript(file);
    const module = (await import(pathToFileURL(file).href + search).catch((error: unknown) => {
      const line = lineOf(error, file);
      const isBeyondNode =
        (error as NodeJS.ErrnoException | null)?.code === "ERR_UNSUPPORTED_TYPESCRIPT_SYNTAX";
      const message =
        String(error) + (isBeyondNode ? ". Install tsx for that: npm install --save-dev tsx" : "");
      throw line ? new LineError(line, message) : new Error(message);
    })) as { default?: unknown; operators?: unknown };
    const operators = Array.isArray(module.operators) ? (module.operators as OperatorDefinition[]) : [];
    return { workflow: workflowIn(module.default), operators, directory: dirname(resolve(path)) };
  } catch (error) {
    throw new WorkflowError([{ message: fileError("read", path, error).message }]);
  }
}

/** A flow is known by its shape, since the module may have imported another copy of the library. */
function workflowIn(exported: unknown): unknown {
  const { build, batches, then } = (exported ?? {}) as Record<string, unknown>;
  if (typeof build === "function") return build.call(exported);
  if (exported !== undefined && typeof (batches ?? then) !== "function") return exported;
  const hint = exported === undefined ? "" : ", not a promise or what run() gives";
  throw new Error(`its default export must be a workflow or a flow${hint}`);
}

function lineOf(error: unknown, file: string): number | undefined {
  const after = (place: string, text = "") => Number.parseInt(text.split(`${place}:`)[1] ?? "") || undefined;
  const stack = error instanceof Error ? error.stack : undefined;
  const line = after(pathToFileURL(file).href, stack) ?? after(file, stack);
  if (line || !(error instanceof SyntaxError) || isTypeScript(file)) return line;
  // Node tells where a module fails to parse only when it prints the error itself.
  return after(file, spawnSync(process.execPath, ["--check", file], { encoding: "utf8" }).stderr);
}
