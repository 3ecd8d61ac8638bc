import { isUtf8 } from "node:buffer";
import * as v from "valibot";
import { type Line, line as lineSchema } from "./gap.ts";
import { Formats1And2, oldLine } from "./formats-1-and-2.ts";
import { FORMAT, header, VERSION } from "./records.ts";
import { readLines } from "./read-lines.ts";
import { RecordOrder } from "./record-order.ts";

/** The file is no trace that this version can show. */
export class TraceError extends Error {
  override readonly name = "TraceError";
}

export interface TraceSummary {
  readonly title: string;
  /** The file stops before the run's end. All that it holds has been read. */
  readonly truncated: boolean;
}

const NOT_A_TRACE = "it is not a trace; record one with: dalsegno run FILE --trace TRACE";

/** Gives a trace's records to the sink, in order, without holding the file in memory. */
export async function readTrace(
  path: string,
  sink: (line: Line) => void,
  signal?: AbortSignal,
): Promise<TraceSummary> {
  const order = new RecordOrder();
  let head: v.InferOutput<typeof header> | undefined;
  let old: Formats1And2 | undefined;
  let number = 0;
  // A line that is not JSON is damage, unless it is the very last: that one the file was cut in.
  let broken: Error | undefined;
  const damaged = (problem: string): Error => new Error(`line ${number} is damaged: ${problem}`);

  function take(line: Buffer): void {
    if (broken) throw broken;
    number += 1;
    // Trimming also takes off a byte order mark and a carriage return.
    const text = line.toString().trim();
    if (text === "") return;
    const json = isUtf8(line) ? parse(text) : undefined;
    if (!head) return void (head = headerOf(json));
    if (json === undefined) return void (broken = damaged(`it is not ${isUtf8(line) ? "JSON" : "UTF-8"}`));
    if (head.version === VERSION) return give(checked(lineSchema, json));
    (old ??= new Formats1And2(head.version, give)).add(checked(oldLine, json));
  }

  function checked<T>(schema: v.GenericSchema<unknown, T>, json: unknown): T {
    const { success, output, issues } = v.safeParse(schema, json, { abortEarly: true });
    if (!success) throw damaged(describeIssue(issues[0]));
    return output;
  }

  function give(record: Line): void {
    const problem = order.problemWith(record);
    if (problem) throw damaged(problem);
    sink(record);
  }

  try {
    for await (const lines of readLines(path)) {
      signal?.throwIfAborted();
      for (const line of lines) take(line);
    }
    if (!head) throw new Error("it is empty");
    if (broken && order.complete) throw broken;
  } catch (cause) {
    signal?.throwIfAborted();
    throw new TraceError(`Cannot open the trace ${path}: ${reasonOf(cause as Error)}`, { cause });
  }
  return { title: head.title, truncated: !order.complete };
}

function parse(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

function headerOf(json: unknown): v.InferOutput<typeof header> {
  if (!v.is(v.object({ format: v.literal(FORMAT), version: v.optional(v.unknown()) }), json)) {
    throw new Error(NOT_A_TRACE);
  }
  if (typeof json.version === "number" && json.version > VERSION) {
    throw new Error(
      `it is of version ${json.version}, and this dalsegno reads up to version ${VERSION}; upgrade dalsegno to open it`,
    );
  }
  const { success, output, issues } = v.safeParse(header, json);
  if (!success) throw new Error(`its header is damaged: ${describeIssue(issues[0])}`);
  return output;
}

function describeIssue(issue: v.BaseIssue<unknown>): string {
  const place = v.getDotPath(issue);
  if (place === null) return "it is not a record";
  return issue.input === undefined
    ? `"${place}" is missing`
    : `"${place}" cannot be ${issue.received.slice(0, 80)}`;
}

function reasonOf({ code, message }: NodeJS.ErrnoException): string {
  if (code === "ENOENT") return "there is no such file";
  if (code === "EISDIR") return "it is a folder";
  return code?.startsWith("Z_") ? `its gzip data is damaged (${message})` : message;
}
