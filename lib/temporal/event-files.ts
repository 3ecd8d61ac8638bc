// The last leg of an event's way. A worker and a client share nothing else that could carry it: a heartbeat can be
// overwritten unread, and a history has a limit.
import { randomUUID } from "node:crypto";
import type { Files } from "../iceberg/files/files.ts";
import { type PackedError, packError, unpackError } from "../lanes/packed-result.ts";
import type { RunEvent } from "../run/events.ts";
import { RunError, runErrorFrom } from "../run/run-error.ts";
import { restoreVariables, saveForShow } from "../snippets/javascript/saved-variables.ts";
import { EVENTS } from "./layout.ts";
import { encodeRecord, readRecord } from "./records.ts";

const FOR_CLIENT = ["retrying", "iterationSkipped", "asked"] as const;
export type StoredEvent = Extract<RunEvent, { type: (typeof FOR_CLIENT)[number] }>;

const EVERY_MS = 1000;

export function isForClient({ type }: RunEvent): boolean {
  return FOR_CLIENT.some((each) => each === type);
}

export function packEvent(event: RunEvent): string {
  const { error, ...rest } = event as { error?: Error };
  const placed = error && (error instanceof RunError ? error : runErrorFrom({ cause: error }));
  return saveForShow({ rest, error: placed && packError(placed) });
}

export function unpackEvent(packed: string): RunEvent {
  const { rest, error } = restoreVariables(packed) as { rest: RunEvent; error: PackedError | undefined };
  return error ? ({ ...rest, error: unpackError(error) } as RunEvent) : rest;
}

export class EventWriter {
  readonly #waiting: string[] = [];
  #timer: NodeJS.Timeout | undefined;
  #writing: Promise<unknown> = Promise.resolve();

  constructor(readonly openFiles: () => Promise<Files>) {}

  add(packed: string): void {
    this.#waiting.push(packed);
    this.#timer ??= setTimeout(() => void this.flush(), EVERY_MS);
  }

  /** Never rejects: the result does not depend on them. */
  flush(): Promise<unknown> {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    const events = this.#waiting.splice(0);
    if (events.length === 0) return this.#writing;
    const write = (files: Files): Promise<void> =>
      files.write(`${EVENTS}/${Date.now()}-${randomUUID()}.json`, encodeRecord(events), { durable: false });
    return (this.#writing = this.#writing
      .then(this.openFiles)
      .then(write)
      .catch(() => {}));
  }
}

/** Each is told once, to whichever client takes it first. */
export async function takeEvents(files: Files, tell: (event: StoredEvent) => void): Promise<void> {
  const paths = [...(await files.list(EVENTS)).keys()].filter((path) =>
    /\/\d+-[\da-f-]{36}\.json$/.test(path),
  );
  for (const path of paths.toSorted()) {
    const events = await readRecord<(string | StoredEvent)[]>(files, path).catch(() => []);
    await files.remove(path);
    // Version 2 did not pack them.
    for (const each of events ?? [])
      tell(typeof each === "string" ? (unpackEvent(each) as StoredEvent) : each);
  }
}
