// docs/options.md, from the schema of a workflow file and from the commands' own help.
import type { JsonSchema } from "@valibot/to-json-schema";
import { format, resolveConfig } from "prettier";
import type { Command, Flag } from "../lib/cli/command.ts";
import { commands } from "../lib/cli/commands.ts";
import { connectionFlags } from "../lib/cli/flags/temporal.ts";
import { jobCommands } from "../lib/cli/commands/jobs.ts";
import { builtIn } from "../lib/operators/built-in.ts";
import { workflowSchema } from "./build/workflow-schema.ts";

export const OPTIONS_PAGE = new URL("../docs/options.md", import.meta.url);

const HEAD = `# Options

Written by \`npm run docs\`. Required keys are bold, and defaults are in brackets. Operators also
take \`input\`, \`language\`, and outside Loop Start and Loop End [\`retry\`, \`timeout\` and \`rate\`](loops.md#retry-timeout-and-rate).`;

/** The head says these once, for all operators. */
const COMMON = new Set(["type", "input", "language", "retry", "timeout", "rate"]);

/** A file's options have their defaults in the codec, so only the description tells them. */
const STATED_DEFAULT = / (True|Detected) by default\.$/;

/** Keys that a page explains are only named, beside a link to it. So are the flags below, and the jobs' commands. */
const LOOP_KEYS = new Set([
  "initialization",
  "output",
  "each",
  "concurrency",
  "update",
  "condition",
  "maxFailures",
]);

const FLAG_PAGES = {
  "[Workflow](workflows.md#parameters)": ["param", "input"],
  "[Running](running.md#options)": ["mode", "threads"],
  "[Python](python.md)": ["python", "package", "wheels", "pickle"],
  "[Journal](durability.md#steps)": ["journal", "budget"],
  "[Questions](jobs.md#questions)": ["answer"],
  "[Store](durability.md#the-store)": ["store", "fresh", "resume", "run-version"],
  "[Inspector](inspector.md)": ["inspect", "trace", "port"],
  "[Temporal](temporal.md#setting-it-up)": ["temporal", ...connectionFlags.map(({ name }) => name)],
  "[Texera](texera.md)": ["data", "out"],
  "[Jobs](jobs.md#jobs)": ["status", "step", "from"],
};

export async function optionsPage(): Promise<string> {
  const { definitions = {} } = workflowSchema();
  const operators = builtIn.map(({ type }) => operatorOf(type, definitions[type] as JsonSchema));

  const sections = [
    HEAD,
    "## Operators",
    ...operators.map((operator) => operatorSection(operator, operators)),
    "## Commands",
    commandItems().join("\n"),
    "### Flags",
    "Most stand for a run's option of that name. `dalsegno COMMAND --help` explains those of one command.",
    flagItems().join("\n"),
  ];
  return format(sections.join("\n\n"), { ...(await resolveConfig(OPTIONS_PAGE)), parser: "markdown" });
}

interface Operator {
  readonly type: string;
  readonly description: string;
  /** Each property's name, and its line on the page. */
  readonly items: ReadonlyMap<string, string>;
}

function operatorOf(
  type: string,
  { description = "", properties = {}, required = [] }: JsonSchema,
): Operator {
  const items = Object.entries(properties as Record<string, JsonSchema>)
    .filter(([name]) => !COMMON.has(name))
    .map(([name, schema]) => [name, propertyItem(name, schema, required.includes(name))] as const);
  return { type, description, items: new Map(items) };
}

/** A property that an earlier operator has word for word is explained only there. */
function operatorSection({ type, description, items }: Operator, all: readonly Operator[]): string {
  const own: string[] = [];
  const borrowed = new Map<string, string[]>();
  for (const [name, line] of items) {
    const first = all.find((other) => other.items.get(name) === line)!.type;
    const home = LOOP_KEYS.has(name) ? "See [loops](loops.md)" : first !== type && `As for ${code(first)}`;
    if (home) borrowed.set(home, [...(borrowed.get(home) ?? []), line.split(/:? /)[1]!]);
    else own.push(line);
  }
  const others = [...borrowed].map(([home, labels]) => item(labels.join(", "), home));
  return [`### ${code(type)}`, sentence(description), [...others, ...own].join("\n")].join("\n\n");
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
  const stated = STATED_DEFAULT.exec(description)?.[1];
  const shown = stated === "Detected" ? "detected" : stated ? code("true") : code(JSON.stringify(fallback));
  const bracket = stated === undefined && fallback === undefined ? "" : ` (${shown})`;
  return `${item(label + bracket, description.replace(STATED_DEFAULT, ""))} ${choices.join(", ")}`;
}

/** A property that may be null, or a variable, says what it is in one of its alternatives. */
function formsOf(schema: JsonSchema): JsonSchema[] {
  return [schema, ...((schema.anyOf ?? []) as JsonSchema[]).flatMap(formsOf)];
}

function commandItems(): string[] {
  const usage = ({ name, operand }: Command): string => code(name, operand);
  return [
    ...commands
      .filter((command) => !jobCommands.includes(command))
      .map((command) => item(usage(command), command.help)),
    item(jobCommands.map(usage).join(", "), "[A journal's methods](jobs.md#jobs)"),
  ];
}

function flagItems(): string[] {
  const flags = new Map<string, Flag>();
  for (const flag of commands.flatMap((command) => command.flags))
    if (!flags.has(flag.name)) flags.set(flag.name, flag);

  const label = ({ name, value }: Flag): string => code(`--${name}`, value);
  const explained = new Set(Object.values(FLAG_PAGES).flat());
  return [
    ...[...flags.values()]
      .filter(({ name }) => !explained.has(name))
      .map((flag) => item(label(flag), flag.help)),
    ...Object.entries(FLAG_PAGES).map(([page, names]) =>
      item(page, names.map((name) => label(flags.get(name)!)).join(", ")),
    ),
  ];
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
