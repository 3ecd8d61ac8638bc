// The flags that hand values to a workflow. Each is NAME=VALUE, and may be repeated.
import type { Answer } from "../../index.ts";
import { type Arguments, type Flag, UsageError } from "../command.ts";

export const param: Flag = {
  name: "param",
  value: "NAME=VALUE",
  repeatable: true,
  help: "Give a parameter this value; may be repeated",
};

export const input: Flag = {
  name: "input",
  value: "ID=FILE",
  repeatable: true,
  help: "Fill an input operator from this file; may be repeated",
};

export const answer: Flag = {
  name: "answer",
  value: "TOKEN=JSON",
  repeatable: true,
  help: "Answer an open question, named by its token or id; may be repeated",
};

/** By name. A name ends at the first equals sign. */
export function pairsOf(flag: Flag, { flags }: Arguments): Map<string, string> {
  const pairs = new Map<string, string>();
  for (const word of flags.get(flag.name) ?? []) {
    const [, name, value = ""] = /^([^=]+)=(.*)$/s.exec(word) ?? [];
    if (name === undefined) throw new UsageError(`--${flag.name} takes ${flag.value}, not "${word}"`);
    if (pairs.has(name)) throw new UsageError(`--${flag.name} ${name} is given twice`);
    pairs.set(name, value);
  }
  return pairs;
}

export function answerIn(text: string, complaint: string): Answer {
  try {
    return JSON.parse(text) as Answer;
  } catch (error) {
    throw new UsageError(`${complaint}: ${(error as Error).message}`);
  }
}
