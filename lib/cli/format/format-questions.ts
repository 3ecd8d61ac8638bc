// What a run prints in place of its results when it stops to wait for answers.
import type { Question } from "../../index.ts";
import { toJson } from "../../tables/to-json.ts";
import { counted } from "./counted.ts";
import { printable } from "./printable.ts";

const mostQuestions = 20;
const mostRows = 20;

export function* questionsAsJson(questions: readonly Question[], reason?: string): Iterable<string> {
  yield `{${reason ? `\n  "reason": "${reason}",` : ""}\n  "questions": [`;
  for (const [index, question] of questions.entries())
    yield `${index > 0 ? "," : ""}\n    ${JSON.stringify(toJson(question))}`;
  yield `\n  ]\n}\n`;
}

/** No cell is cut, since somebody is to vouch for it. With `journal`, it shows the command that answers, not the flag. */
export function* questionsAsText(questions: readonly Question[], journal?: string): Iterable<string> {
  for (const { id, token, job, expiresAt, rows, columns } of questions.slice(0, mostQuestions)) {
    const shown = rows.slice(0, mostRows).map((row) => `  ${printable(JSON.stringify(toJson(row)))}\n`);
    const types = Object.entries(columns).map(
      ([name, type]) => `${JSON.stringify(name)}: ${type.toUpperCase()}`,
    );
    const wanted = `{${types.join(", ")}}`;
    const how =
      journal === undefined
        ? `--answer ${shellWord(`${token}=${wanted}`)}`
        : // A URL may hold a password.
          `dalsegno answer ${journal.includes("://") ? "JOURNAL" : shellWord(journal)} ${token} ${shellWord(wanted)}`;
    const ofJob = journal === undefined ? "" : ` of ${JSON.stringify(job)}`;
    const until = expiresAt ? `, until ${expiresAt.toISOString()}` : "";
    yield `question ${printable(id + ofJob)}: ${counted(rows.length, "row")}${until}\n${shown.join("")}`;
    yield `${more(rows.length - mostRows, "row", "  ")}  ${printable(how)}\n\n`;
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
