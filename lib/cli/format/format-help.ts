import type { Command } from "../command.ts";
import { commands } from "../commands.ts";

const join = (...words: (string | undefined)[]) => words.filter(Boolean).join(" ");

/** The help of one command, or of them all. */
export function formatHelp(command?: Command): string {
  return command ? commandHelp(command) : overview();
}

function overview(): string {
  return `Usage: dalsegno COMMAND [FLAGS]

Runs dataflow workflows with loops. FILE is a workflow in JSON, or a .js or .mjs
module whose default export is one. JOURNAL is a SQLite file or a postgres:// URL.

Commands:
${list(commands.map(({ name, operand, help }) => [join(name, operand), help]))}

Their flags, which dalsegno COMMAND --help explains:
${list(commands.map(({ name, flags }) => [name, join(...flags.map((flag) => `--${flag.name}`))]))}

dalsegno --version shows the version.
Exit status: 0 done, 1 failed, 2 refused, 3 waiting for answers or budget,
130 interrupted, 141 cancelled since nothing read its rows.
`;
}

function commandHelp({ name, operand, help, flags }: Command): string {
  const entries = flags.map((flag) => [join(`--${flag.name}`, flag.value), flag.help] as const);
  return `Usage: dalsegno ${join(name, operand)} [FLAGS]

${help}.

Flags:
${list([...entries, ["-h, --help", "Show this help"]])}
`;
}

function list(entries: readonly (readonly [term: string, meaning: string])[]): string {
  const width = Math.max(...entries.map(([term]) => term.length));
  return entries.map(([term, meaning]) => `  ${term.padEnd(width)}  ${meaning}`.trimEnd()).join("\n");
}
