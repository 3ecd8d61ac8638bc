import type { TraceRecord } from "./records.ts";

/** What is handed on together: this many characters, or what this many milliseconds brought. */
const chunk = { characters: 1 << 18, milliseconds: 50 };

/** Gathers records as lines. It holds none back when an operator or a step is called, since that call may never return. */
export class LineBuffer {
  readonly #take: (text: string) => void;
  readonly #timer = setInterval(() => this.flush(), chunk.milliseconds).unref();
  #text = "";

  constructor(take: (text: string) => void) {
    this.#take = take;
  }

  add(record: TraceRecord, line = `${JSON.stringify(record)}\n`): void {
    this.#text += line;
    const isUrgent =
      record.type === "called" ||
      record.type === "status" ||
      (record.type === "task" && record.step !== undefined && record.state === "running");
    if (isUrgent || this.#text.length >= chunk.characters) this.flush();
  }

  flush(): void {
    const text = this.#text;
    this.#text = "";
    if (text !== "") this.#take(text);
  }

  close(): void {
    clearInterval(this.#timer);
    this.flush();
  }
}
