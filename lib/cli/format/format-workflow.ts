import type { Workflow } from "../../workflow/workflow.ts";

/** A workflow as JSON to edit: a line for each property of an operator. */
export function formatWorkflow({ operators, ...rest }: Workflow): string {
  const entries = Object.entries(operators).map(
    ([id, operator]) => [id, block(inlined(operator), 2)] as const,
  );
  return `${block([["operators", block(entries, 1)], ...inlined(rest)], 0)}\n`;
}

type Entry = readonly [key: string, json: string];

function inlined(object: object): Entry[] {
  // Within a JSON string a line break is escaped, so these are only the ones between values.
  return Object.entries(object).map(([key, value]) => [
    key,
    JSON.stringify(value, null, 1)
      .replaceAll(/(?<=\[)\n *|\n *(?=\])/g, "")
      .replaceAll(/\n */g, " "),
  ]);
}

function block(entries: readonly Entry[], depth: number): string {
  const indent = "  ".repeat(depth);
  const lines = entries.map(([key, json]) => `${indent}  ${JSON.stringify(key)}: ${json}`);
  return `{\n${lines.join(",\n")}\n${indent}}`;
}
