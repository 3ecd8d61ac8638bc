// docs/options.md, from the schema of a workflow file and from the commands' own help.
import type { JsonSchema } from "@valibot/to-json-schema";
import { format, resolveConfig } from "prettier";
import type { Command, Flag } from "../lib/cli/command.ts";
import { commands } from "../lib/cli/commands.ts";
import { builtIn } from "../lib/operators/built-in.ts";
import { workflowSchema } from "./build/workflow-schema.ts";

export const OPTIONS_PAGE = new URL("../docs/options.md", import.meta.url);

const HEAD = `# Options

Written by \`npm run docs\`, from the schemas and the commands. Required keys are bold, and defaults are in brackets. Operators also
take \`input\`, \`language\`, and outside Loop Start and Loop End [\`retry\`, \`timeout\` and \`rate\`](loops.md#retry-timeout-and-rate).`;

/** The head says these once, for all operators. */
const COMMON = new Set(["type", "input", "language", "retry", "timeout", "rate"]);

export async function optionsPage(): Promise<string> {
  const { definitions = {} } = workflowSchema();

  const sections = [
    HEAD,
    "## Operators",
    ...builtIn.map(({ type }) => operatorSection(type, definitions[type] as JsonSchema)),
    "## Commands",
    commands.map(({ name, operand, help }) => item(code(name, operand), help)).join("\n"),
    "A flag is listed under the first command that has it. `dalsegno COMMAND --help` lists all of its own.",
    ...commands.map(flagsSection),
  ];
  return format(sections.join("\n\n"), { ...(await resolveConfig(OPTIONS_PAGE)), parser: "markdown" });
}

function operatorSection(
  type: string,
  { description = "", properties = {}, required = [] }: JsonSchema,
): string {
  const items = Object.entries(properties as Record<string, JsonSchema>)
    .filter(([name]) => !COMMON.has(name))
    .map(([name, schema]) => propertyItem(name, schema, required.includes(name)));
  return [`### ${code(type)}`, sentence(description), items.join("\n")].join("\n\n");
}

function propertyItem(name: string, schema: JsonSchema, isRequired: boolean): string {
  const forms = formsOf(schema);
  const fallback = forms.find(
    (form) => form.default !== undefined && typeof form.default !== "object",
  )?.default;
  const choices = forms.flatMap((form) => (form.enum ?? []) as string[]).map((choice) => code(choice));
  const description = forms.find((form) => form.description)?.description;
  if (description === undefined) throw new Error(`The property "${name}" has no description`);
  const label = isRequired ? `**${code(name)}**` : code(name);
  const bracket = fallback === undefined ? "" : ` (${code(JSON.stringify(fallback))})`;
  return `${item(label + bracket, description)} ${choices.join(", ")}`;
}

/** A property that may be null, or a variable, says what it is in one of its alternatives. */
function formsOf(schema: JsonSchema): JsonSchema[] {
  return [schema, ...((schema.anyOf ?? []) as JsonSchema[]).flatMap(formsOf)];
}

function flagsSection({ name, flags }: Command, index: number): string {
  const earlier = commands.slice(0, index).flatMap((command) => command.flags);
  const items = flags.filter((flag) => !earlier.includes(flag)).map(flagItem);
  return items.length === 0 ? "" : `### ${code("dalsegno", name)}\n\n${items.join("\n")}`;
}

function flagItem({ name, value, help }: Flag): string {
  return item(code(`--${name}`, value), help);
}

function item(label: string, text: string): string {
  return `- ${label}: ${sentence(text)}`;
}

function code(...words: (string | undefined)[]): string {
  return `\`${words.filter(Boolean).join(" ")}\``;
}

function sentence(text: string): string {
  return text.replace(/\.?$/, ".");
}
