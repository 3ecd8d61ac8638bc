// What the user types on the page, as values. Nothing of it is run.
import { JsonParser } from "../files/json/json-parser.ts";
import { plainJson } from "../files/json/plain-json.ts";
import type { Answer, Question } from "../run/questions/question.ts";
import { parseTimestamp } from "../tables/casting/parse-date.ts";
import { Day, exactInteger, Timestamp } from "../tables/value.ts";
import { isRecord } from "../validation/is-record.ts";
import { parameterIn } from "../workflow/parameters.ts";

/** Text in quotes, or else a date as the page shows it. */
const TEXT_OR_DATE = /"(?:[^"\\]|\\.)*"|(\d{4}-\d\d-\d\d(?:T[\d:.]+Z?)?)/g;
const DATE = "\0date";

/** Whether `valueOfJson` can give a value of this kind. What the value holds is not looked at. */
export function canBeTyped(value: unknown): boolean {
  if (typeof value === "bigint") return exactInteger(value) === value;
  if (typeof value !== "object") return typeof value !== "function" && typeof value !== "symbol";
  if (value instanceof Timestamp) return value.zone === null || value.zone === "UTC";
  if (value === null || value instanceof Date || Array.isArray(value)) return true;
  return [Object.prototype, null].includes(Object.getPrototypeOf(value) as object);
}

/** JSON, in which a date may stand without quotes. */
export function valueOfJson(text: string): unknown {
  const marked = text.replace(TEXT_OR_DATE, (whole, date?: string) =>
    date ? JSON.stringify({ [DATE]: date }) : whole,
  );
  return withDates(jsonIn(marked));
}

function jsonIn(text: string): unknown {
  const parser = new JsonParser();
  try {
    parser.feed(text, true);
    const json = parser.value();
    if (parser.peek() !== "") throw parser.unexpected("the end");
    return plainJson(json);
  } catch (cause) {
    throw new Error(`That is not JSON, in which text needs its quotes: ${(cause as Error).message}`, {
      cause,
    });
  }
}

function withDates(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(withDates);
  if (!isRecord(value)) return value;
  const text = value[DATE];
  if (typeof text !== "string")
    return Object.fromEntries(Object.entries(value).map(([key, each]) => [key, withDates(each)]));
  const nanoseconds = parseTimestamp(text);
  if (nanoseconds === undefined) throw new Error(`${text} is no date`);
  if (!text.includes("T")) return new Day(text);
  const zone = text.endsWith("Z") ? "UTC" : null;
  const exact = new Timestamp(nanoseconds, zone);
  return zone && nanoseconds % 1_000_000n === 0n ? new Date(exact) : exact;
}

/** Each field is read as a parameter is on the command line. Whoever takes the answer checks it. */
export function answerOf(
  question: Question | undefined,
  fields: readonly (readonly [string, string])[],
): Answer {
  return Object.fromEntries(
    fields.map(([name, text]) => {
      const type = question?.columns[name];
      try {
        return [
          name,
          type === "json" ? jsonIn(text) : parameterIn(type === "text" ? text : text.trim(), type),
        ];
      } catch (cause) {
        throw new Error(`the answer's ${JSON.stringify(name)}: ${(cause as Error).message}`, { cause });
      }
    }),
  );
}
