// The last leg of an event's way. A worker and a client share nothing else that could carry it: a heartbeat can be
// overwritten unread, and a history has a limit.
import { randomUUID } from "node:crypto";
import type { Files } from "../iceberg/files/files.ts";
import { type PackedEvent, unpackEvent } from "../lanes/channel/events.ts";
import type { RunEvent } from "../run/events.ts";
import { EVENTS } from "./layout.ts";
import { encodeRecord, readRecord } from "./records.ts";

const FOR_CLIENT = ["retrying", "iterationSkipped", "asked"] as const;
export type StoredEvent = Extract<RunEvent, { type: (typeof FOR_CLIENT)[number] }>;

const EVERY_MS = 1000;

export function isForClient({ type }: RunEvent): boolean {
  return FOR_CLIENT.some((each) => each === type);
}

export class EventWriter {
  readonly #waiting: PackedEvent[] = [];
  #timer: NodeJS.Timeout | undefined;
  #writing: Promise<unknown> = Promise.resolve();

  constructor(readonly openFiles: () => Promise<Files>) {}

  add(packed: PackedEvent): void {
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
    const events = await readRecord<(PackedEvent | StoredEvent)[]>(files, path).catch(() => []);
    await files.remove(path);
    // Version 2 did not pack them.
    for (const each of events ?? []) tell("rest" in each ? (unpackEvent(each) as StoredEvent) : each);
  }
}
