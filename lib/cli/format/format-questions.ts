// What a run prints in place of its results when it stops to wait for answers.
import type { Question } from "../../index.ts";
import { toJson } from "../../tables/to-json.ts";
import { counted } from "./counted.ts";
import { printable } from "./printable.ts";

const mostQuestions = 20;
const mostRows = 20;

export function* questionsAsJson(questions: readonly Question[]): Iterable<string> {
  yield `{\n  "questions": [`;
  for (const [index, question] of questions.entries())
    yield `${index > 0 ? "," : ""}\n    ${JSON.stringify(toJson(question))}`;
  yield `\n  ]\n}\n`;
}

/** No cell is cut, since somebody is to vouch for it. */
export function* questionsAsText(questions: readonly Question[]): Iterable<string> {
  for (const { id, rows, columns } of questions.slice(0, mostQuestions)) {
    const shown = rows.slice(0, mostRows).map((row) => `  ${printable(JSON.stringify(toJson(row)))}\n`);
    const wanted = Object.entries(columns).map(
      ([name, type]) => `${JSON.stringify(name)}: ${type.toUpperCase()}`,
    );
    const flag = `--answer ${shellWord(`${id}={${wanted.join(", ")}}`)}`;
    yield `question ${printable(id)}: ${counted(rows.length, "row")}\n${shown.join("")}`;
    yield `${more(rows.length - mostRows, "row", "  ")}  ${printable(flag)}\n\n`;
  }
  yield more(questions.length - mostQuestions, "question", "");
}

function more(count: number, noun: string, indent: string): string {
  return count > 0 ? `${indent}… and ${counted(count, `more ${noun}`)}; --json prints them all\n` : "";
}

/** To be pasted into a POSIX shell, where an id or a column's name stays text. */
function shellWord(text: string): string {
  return `'${text.replaceAll("'", String.raw`'\''`)}'`;
}
