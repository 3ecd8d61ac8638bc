// What no single record shows: that none is missing, repeated or out of place.
import type { Line } from "./gap.ts";
import { STORE } from "./records.ts";
import { isOver } from "./is-over.ts";

export class RecordOrder {
  /** Whether the run's last record has come. */
  complete = false;
  #loops: Set<string> | undefined;
  readonly #parties = new Set([STORE]);
  #messages = 0;

  /** Says what is wrong with the next record, if anything is. */
  problemWith(record: Line): string | undefined {
    if (this.complete) return "a record follows the end of the run";
    if (record.type === "status") this.complete = isOver(record.status);
    if (record.type === "status" || record.type === "warning") return undefined;
    if (record.type === "workflow") {
      if (this.#loops) return "it describes a second workflow";
      this.#loops = new Set(record.loops.map(({ start }) => start));
      const operators = new Set(record.operators.map(({ id }) => id));
      const placed = new Set(record.regions.flatMap((region) => region.operators));
      return (
        unknown("operator", operators, ...placed) ??
        unknown("operator", placed, ...record.links.flatMap(({ from, to }) => [from, to])) ??
        unknown("operator", placed, ...record.loops.flatMap(({ start, end }) => [start, end])) ??
        unknown("loop", this.#loops, ...record.regions.flatMap(({ loops }) => loops))
      );
    }
    if (!this.#loops) return "the workflow has not been described";

    switch (record.type) {
      case "gap":
        this.#messages = record.summary.messages;
        return this.problemWith({ type: "actors", actors: record.summary.actors });
      case "actors":
        for (const { id, lane } of record.actors) this.#parties.add(id).add(`${lane}client`);
        return undefined;
      case "arrived":
        return record.number > this.#messages ? `message ${record.number} has not been sent` : undefined;
      case "message":
        if (record.number !== ++this.#messages) {
          return `message ${this.#messages} is due, but this is message ${record.number}`;
        }
        return unknown("actor", this.#parties, record.from, record.to);
      case "phase":
      case "iteration":
        return unknown("loop", this.#loops, record.loop);
      default:
        return "actor" in record ? unknown("actor", this.#parties, record.actor) : undefined;
    }
  }
}

function unknown(kind: string, known: ReadonlySet<string>, ...ids: string[]): string | undefined {
  const id = ids.find((each) => !known.has(each));
  return id === undefined ? undefined : `there is no ${kind} ${JSON.stringify(id)}`;
}
