// Retries and skips reach the client through the store, as a heartbeat's details can be overwritten unread.
import { randomUUID } from "node:crypto";
import type { Files } from "../iceberg/files/files.ts";
import type { RunEvent } from "../run/events.ts";
import { EVENTS } from "./layout.ts";
import { encodeRecord, readRecord } from "./records.ts";

export type StoredEvent = Extract<RunEvent, { type: "retrying" | "iterationSkipped" }>;

const EVERY_MS = 1000;

export class EventWriter {
  readonly #waiting: StoredEvent[] = [];
  #timer: NodeJS.Timeout | undefined;
  #writing: Promise<unknown> = Promise.resolve();

  constructor(readonly files: Files) {}

  add(event: RunEvent): void {
    if (event.type !== "retrying" && event.type !== "iterationSkipped") return;
    this.#waiting.push(event);
    this.#timer ??= setTimeout(() => void this.flush(), EVERY_MS);
  }

  /** Never rejects: the result does not depend on them. */
  flush(): Promise<unknown> {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    const events = this.#waiting.splice(0);
    if (events.length === 0) return this.#writing;
    const write = (): Promise<void> =>
      this.files.write(`${EVENTS}/${Date.now()}-${randomUUID()}.json`, encodeRecord(events), {
        durable: false,
      });
    return (this.#writing = this.#writing.then(write).catch(() => {}));
  }
}

/** Each is told once, to whichever client takes it first. */
export async function takeEvents(files: Files, tell: (event: StoredEvent) => void): Promise<void> {
  const paths = [...(await files.list(EVENTS)).keys()].filter((path) =>
    /\/\d+-[\da-f-]{36}\.json$/.test(path),
  );
  for (const path of paths.toSorted()) {
    const events = await readRecord<StoredEvent[]>(files, path).catch(() => []);
    await files.remove(path);
    for (const event of events ?? []) tell(event);
  }
}
