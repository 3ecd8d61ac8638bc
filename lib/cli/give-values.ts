// What `--param`, `--input` and `--answer` make of a workflow, which is not validated yet, and of its options.
import { resolve } from "node:path";
import type { RunOptions, Workflow } from "../index.ts";
import { parseNumber } from "../tables/casting/parse-number.ts";
import { isRecord } from "../validation/is-record.ts";
import { suggest } from "../validation/nearest.ts";
import { type Arguments, UsageError } from "./command.ts";
import { answer, input, pairsOf, param } from "./flags/values.ts";

export interface Opened {
  readonly workflow: Workflow;
  readonly options: RunOptions;
}

export function giveValues({ workflow, options }: Opened, args: Arguments): Opened {
  if (!isRecord(workflow) || !isRecord(workflow.operators)) return { workflow, options };
  const parameters = [...pairsOf(param, args)].map(
    ([name, text]) => [name, parameterIn(text, workflow.parameters?.[name]?.type)] as const,
  );
  const answers = [...pairsOf(answer, args)].map(([id, text]) => [id, answerIn(text, id)] as const);
  return {
    workflow: withInputs(workflow, pairsOf(input, args)),
    options: {
      ...options,
      ...(parameters.length > 0 && { parameters: Object.fromEntries(parameters) }),
      ...(answers.length > 0 && { answers: Object.fromEntries(answers) }),
    },
  };
}

/** Text that does not read as the type stays text, and is refused with the other parameters. */
function parameterIn(text: string, type: string | undefined): unknown {
  if (type === "text") return text;
  if (type === "json") return jsonIn(text, `--param needs JSON for a parameter of that type`);
  if (text === "null") return null;
  if (type === "boolean") return /^(true|false)$/i.test(text) ? text.toLowerCase() === "true" : text;
  if (type?.startsWith("int")) return /^[+-]?\d+$/.test(text) ? BigInt(text) : text;
  return type === "float" ? (parseNumber(text) ?? text) : text;
}

function answerIn(text: string, id: string): Record<string, never> {
  return jsonIn(text, `--answer ${id} needs JSON, as in '${id}={"approved":true}'`) as Record<string, never>;
}

function jsonIn(text: string, complaint: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    throw new UsageError(`${complaint}: ${(error as Error).message}`);
  }
}

/** Each becomes a `read`, which a store watches for changes, and which Temporal's workers can run. */
function withInputs(workflow: Workflow, files: ReadonlyMap<string, string>): Workflow {
  const operators = new Map(Object.entries(workflow.operators));
  const ids = [...operators.keys()].filter((id) => operators.get(id)?.type === "input");
  for (const [id, file] of files) {
    if (!ids.includes(id))
      throw new UsageError(`--input: "${id}" is not an input operator${suggest(id, ids)}`);
    if (file === "") throw new UsageError(`--input ${id} needs a file: --input ${id}=FILE`);
    const path = resolve(file).replaceAll(/[{}]/g, "$&$&");
    operators.set(id, { ...operators.get(id), type: "read", path });
  }
  return { ...workflow, operators: Object.fromEntries(operators) };
}
