// What `--param`, `--input` and `--answer` make of a workflow, which is not validated yet, and of its options.
import { resolve } from "node:path";
import type { RunOptions, Workflow } from "../index.ts";
import { isRecord } from "../validation/is-record.ts";
import { suggest } from "../validation/nearest.ts";
import { parameterIn } from "../workflow/parameters.ts";
import { type Arguments, UsageError } from "./command.ts";
import { answer, answerIn, input, pairsOf, param } from "./flags/values.ts";

export interface Opened {
  readonly workflow: Workflow;
  readonly options: RunOptions;
}

export function giveValues({ workflow, options }: Opened, args: Arguments): Opened {
  if (!isRecord(workflow) || !isRecord(workflow.operators)) return { workflow, options };
  const parameters = [...pairsOf(param, args)].map(
    ([name, text]) => [name, parameterOf(name, text, workflow.parameters?.[name]?.type)] as const,
  );
  const answers = [...pairsOf(answer, args)].map(
    ([id, text]) =>
      [id, answerIn(text, `--answer ${id} needs JSON, as in '${id}={"approved":true}'`)] as const,
  );
  return {
    workflow: withInputs(workflow, pairsOf(input, args)),
    options: {
      ...options,
      ...(parameters.length > 0 && { parameters: Object.fromEntries(parameters) }),
      ...(answers.length > 0 && { answers: Object.fromEntries(answers) }),
    },
  };
}

function parameterOf(name: string, text: string, type: string | undefined): unknown {
  const value = parameterIn(text, type);
  // The parser's own message would quote the text, which may be secret.
  if (value === undefined)
    throw new UsageError(`--param needs JSON for ${JSON.stringify(name)}, a parameter of that type`);
  return value;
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
