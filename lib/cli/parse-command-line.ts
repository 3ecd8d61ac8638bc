import { parseArgs } from "node:util";
import { suggest } from "../validation/nearest.ts";
import { UsageError, type Arguments, type Command, type Flag } from "./command.ts";
import { commands } from "./commands.ts";

export type Request =
  | { readonly type: "help"; readonly command?: Command }
  | { readonly type: "version" }
  | { readonly type: "execute"; readonly command: Command; readonly args: Arguments };

export function parseCommandLine([first, ...words]: readonly string[]): Request {
  if (first === undefined) throw new UsageError("A command is missing, as in: dalsegno run FILE");
  if (["--version", "-v", "-V"].includes(first)) return { type: "version" };
  if (["--help", "-h", "help"].includes(first)) {
    return { type: "help", command: words[0] === undefined ? undefined : findCommand(words[0]) };
  }

  const command = findCommand(first);
  const rest = attachOptionalValues(command, words);
  const options = Object.fromEntries(
    command.flags.map(({ name, value, optionalValue }) => [
      name,
      { type: value && !optionalValue ? "string" : "boolean" } as const,
    ]),
  );
  // Not strict, so that each refusal is worded here.
  const { tokens, positionals } = parseArgs({ args: rest, options, strict: false, tokens: true });
  const given = tokens.filter((token) => token.kind === "option");
  if (given.some(({ index }) => rest[index] === "--help" || rest[index] === "-h"))
    return { type: "help", command };

  const flags = new Map<string, string[]>();
  for (const { name, rawName, value, inlineValue, index } of given) {
    // parseArgs reads -json as four flags of one letter.
    const flag = findFlag(command, rest[index]?.split("=")[0] ?? rawName);
    if (flag.value && !flag.repeatable && flags.has(name)) throw new UsageError(`${rawName} is given twice`);
    const isNextFlag = !inlineValue && value?.startsWith("--");
    flags.set(name, [...(flags.get(name) ?? []), ...checkValue(flag, isNextFlag ? undefined : value)]);
  }
  const [operand = "", ...more] = checkOperands(command, positionals);
  return { type: "execute", command, args: { operand, more, flags } };
}

/** `--inspect 8080` as `--inspect=8080`, so that `--inspect FILE` can leave FILE alone. */
function attachOptionalValues({ flags }: Command, words: readonly string[]): string[] {
  const takesNext = (at: number): boolean =>
    flags.some(
      ({ name, optionalValue }) => words[at] === `--${name}` && optionalValue?.test(words[at + 1] ?? ""),
    );
  return words.flatMap((word, at) =>
    takesNext(at) ? `${word}=${words[at + 1]}` : takesNext(at - 1) ? [] : word,
  );
}

function findCommand(word: string): Command {
  const command = commands.find(({ name }) => name === word);
  if (command) return command;
  if (/[./]/.test(word)) throw new UsageError(`A command is missing, as in: dalsegno run ${word}`);
  if (!word.startsWith("-"))
    throw unknown(
      "command",
      word,
      commands.map(({ name }) => name),
    );
  if (commands.some(({ flags }) => flags.some(({ name }) => word.split("=")[0] === `--${name}`))) {
    throw new UsageError(`The command comes first, then ${word}`);
  }
  throw unknown("flag", word, ["--help", "--version"]);
}

function findFlag({ flags }: Command, word: string): Flag {
  const flag = flags.find(({ name }) => `--${name}` === word);
  if (!flag) throw unknown("flag", word, [...flags.map(({ name }) => `--${name}`), "--help"]);
  return flag;
}

function checkValue(flag: Flag, value: string | undefined): string[] {
  if (!flag.value) {
    if (value !== undefined) throw new UsageError(`--${flag.name} takes no value`);
    return [];
  }
  if (flag.optionalValue && value === undefined) return [];
  if (!value) throw new UsageError(`--${flag.name} needs a value: --${flag.name} ${flag.value}`);
  if (flag.choices && !flag.choices.includes(value)) throw unknown(flag.name, value, flag.choices);
  return [value];
}

function checkOperands({ name, operand }: Command, words: readonly string[]): readonly string[] {
  const names = operand?.split(" ") ?? [];
  const usage = ["dalsegno", name, ...names].join(" ");
  const extra = operand?.endsWith("...]") ? undefined : words[names.length];
  if (extra !== undefined) throw new UsageError(`"${extra}" is one argument too many for: ${usage}`);
  const missing = names.find((each, at) => !each.startsWith("[") && !words[at]);
  if (missing) throw new UsageError(`${missing} is missing, as in: ${usage}`);
  return words;
}

function unknown(kind: string, word: string, known: readonly string[]): UsageError {
  return new UsageError(`Unknown ${kind} "${word}"${suggest(word, known)}`);
}
