// Tells what belongs to one iteration. Actors move on to others, so what is shown of it is made from its own records,
// and not from what the actors hold at its last message.
import type { Place } from "../protocol.ts";
import { applyRecord, copyMoment, type Moment } from "../summary/moment.ts";
import type { Path, TaskRecord, TracedActor, TraceRecord } from "../trace/records.ts";
import type { History } from "./history.ts";

/** A long iteration is read from its last chapters. The first of them says what came before. */
const most = { chapters: 8, tasks: 100 };

export class Lens {
  /** What the iteration's records alone have made. Nothing, if none of them is kept. */
  moment: Moment | undefined;
  readonly #history: History;
  readonly #place: Place;
  readonly #nest: readonly string[];
  readonly #actors: ReadonlyMap<string, TracedActor>;
  readonly #tasks = new Map<number, TaskRecord>();
  /** For each lane that has been in the iteration, whether it still is. */
  readonly #lanes = new Map<string, boolean>();

  constructor(history: History, place: Place, at: number) {
    this.#history = history;
    this.#place = place;
    this.#nest = history.nestOf(place.loop);
    this.#actors = new Map(history.summary.actors.map((actor) => [actor.id, actor]));
    for (const chapter of history.chapters.filter((each) => each.holds(place)).slice(-most.chapters)) {
      const { start, records } = chapter.contents();
      let isPast = chapter.first > at + 1;
      this.moment ??= copyMoment(isPast ? undefined : start);
      if (!isPast) for (const each of Object.values(start.loops)) this.#follow(each);
      for (const record of records) {
        isPast ||= record.type === "message" && record.number > at;
        if (record.type === "task" && this.owns(record)) this.#tasks.set(record.id, record);
        else if (!isPast && this.#belongs(record)) applyRecord(this.moment, record);
      }
    }
  }

  /** Its last attempts. Like its record, they are as they are now. */
  get tasks(): TaskRecord[] {
    return [...this.#tasks.values()].filter(({ state }) => state !== "waited").slice(-most.tasks);
  }

  /** Whether the operator is in the same outermost loop. */
  covers(operator: string): boolean {
    return this.#history.nestOf(operator)[0] === this.#nest[0];
  }

  /** Whether what an operator did in these iterations is of this one, or of one around it. */
  fits(operator: string, path: Path = []): boolean {
    const nest = this.#history.nestOf(operator);
    const agrees = (each: number | null, depth: number): boolean =>
      nest[depth] !== this.#nest[depth] || [null, each].includes(this.#place.path[depth] ?? null);
    return this.covers(operator) && path.every(agrees);
  }

  owns({ operator, path }: TaskRecord): boolean {
    return this.#history.nestOf(operator).includes(this.#place.loop) && this.fits(operator, path);
  }

  /** Something that is known by actor, with the iteration's lanes as it left them, and without the other lanes. */
  ofActors<T>(pick: (from: Moment) => Record<string, T>, moment: Moment): Record<string, T> {
    const laneOf = (id: string): string => this.#actors.get(id)?.lane ?? "";
    // While lanes are ahead of them, the run's own actors are in another iteration too.
    const areBehind = this.#lanes.size > 0 && !this.#lanes.has("");
    const isApart = (id: string): boolean =>
      (areBehind || laneOf(id) !== "") && this.covers(this.#operatorOf(id));
    return Object.fromEntries([
      ...Object.entries(pick(moment)).filter(([id]) => !isApart(id)),
      ...Object.entries(this.moment ? pick(this.moment) : {}).filter(
        ([id]) => isApart(id) && this.#lanes.has(laneOf(id)),
      ),
    ]);
  }

  #belongs(record: TraceRecord): boolean {
    if (record.type === "phase") return this.#follow(record);
    if (!("actor" in record)) return false;
    if ("path" in record) return this.fits(this.#operatorOf(record.actor), record.path);
    return this.#lanes.get(this.#actors.get(record.actor)?.lane ?? "") ?? false;
  }

  #follow({ lane, loop, path }: Place & { readonly lane: string }): boolean {
    const fits = this.fits(loop, path);
    if (fits || this.#lanes.has(lane)) this.#lanes.set(lane, fits);
    return fits;
  }

  #operatorOf(actor: string): string {
    return this.#actors.get(actor)?.operators[0] ?? "";
  }
}
