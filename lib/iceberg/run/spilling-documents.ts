// A durable run's documents. They work in memory, as far as a budget allows, until a commit asks for their tables.
import type { RecordBatch } from "apache-arrow";
import { andThen, type Awaitable, isPending } from "../../../actors/awaitable.ts";
import type { StampedState } from "../../../actors/messages.ts";
import type { Batches } from "../../../actors/operator.ts";
import type { DocumentStore } from "../../../actors/store.ts";
import type { Files } from "../files/files.ts";
import type { StoredTable } from "../table/stored-table.ts";
import { weightOf } from "../../tables/weight-of.ts";
import { type Snapshot, SpillingDocument } from "./spilling-document.ts";

export class SpillingDocuments implements DocumentStore {
  /** The last rows of each state document, released or not. */
  readonly lastStates = new Map<string, readonly StampedState[]>();
  readonly #files: Files;
  readonly #budget: number;
  readonly #weightless: ReadonlySet<string>;
  // As in the memory store, a released document keeps its key.
  readonly #results = new Map<string, SpillingDocument | undefined>();
  readonly #states = new Map<string, readonly StampedState[] | undefined>();
  #waitingWeight = 0;

  /**
   * `budget` bounds the bytes of rows that wait to be written, and twice as much of written rows is kept for reading.
   * The `weightless` documents show rows that are in memory anyway, so spilling them would free nothing.
   */
  constructor(files: Files, budget: number, weightless: ReadonlySet<string> = new Set()) {
    this.#files = files;
    this.#budget = budget;
    this.#weightless = weightless;
  }

  exists(uri: string): boolean {
    return (this.#results.get(uri) ?? this.#states.get(uri)) !== undefined;
  }

  create(uri: string): void {
    this.#replace(uri, new SpillingDocument(this.#files, uri));
  }

  /** Takes up a table of an earlier run as the document of its name. */
  adopt(table: StoredTable): void {
    this.#replace(table.name, new SpillingDocument(this.#files, table.name, table));
  }

  append(uri: string, batch: RecordBatch): Awaitable<void> {
    const document = this.result(uri);
    const appended = document.append(batch);
    if (isPending(appended)) return appended.then(() => this.#weigh(document, batch));
    if (!this.#weightless.has(uri)) return this.#weigh(document, batch);
  }

  read(uri: string): Batches {
    const document = this.result(uri);
    const fits = document.keptWeight < document.storedWeight && this.#hasRoomFor(document);
    // A loop may come back for it in every iteration.
    if (!fits) return document.read();
    const whole = document.readWhole();
    return isPending(whole) ? later(whole) : whole;
  }

  readWhole(uri: string): Awaitable<readonly RecordBatch[]> {
    return this.result(uri).readWhole();
  }

  writeState(uri: string, rows: readonly StampedState[]): void {
    this.#states.set(uri, rows);
  }

  readState(uri: string): readonly StampedState[] {
    return this.#states.get(uri) ?? [];
  }

  release(uri: string): void {
    if (this.#results.has(uri)) return this.#replace(uri, undefined);
    const rows = this.#states.get(uri);
    if (rows?.length) this.lastStates.set(uri, rows);
    this.#states.set(uri, undefined);
  }

  result(uri: string): SpillingDocument {
    const document = this.#results.get(uri);
    if (!document) throw new Error(`there is no document ${JSON.stringify(uri)}`);
    return document;
  }

  /** The state documents that have rows. */
  states(): Map<string, readonly StampedState[]> {
    return new Map([...this.#states].flatMap(([uri, rows]) => (rows?.length ? [[uri, rows]] : [])));
  }

  /** Every result document as it is now. One that has not changed gives the same table as before. */
  snapshots(): Snapshot[] {
    const snapshots: Snapshot[] = [];
    for (const [uri, document] of this.#results) {
      if (!document) continue;
      const snapshot = document.snapshot();
      // If the run has not moved on, it goes on from the files that are written.
      const isCurrent = (): boolean =>
        this.#results.get(uri) === document && document.snapshot() === snapshot;
      snapshots.push(() => (isCurrent() ? this.#flush(document) : snapshot()));
    }
    return snapshots;
  }

  #replace(uri: string, document: SpillingDocument | undefined): void {
    this.#waitingWeight -= this.#results.get(uri)?.waitingWeight ?? 0;
    this.#results.set(uri, document);
  }

  #weigh(document: SpillingDocument, batch: RecordBatch): Awaitable<void> {
    const weight = weightOf(batch);
    document.waitingWeight += weight;
    this.#waitingWeight += weight;
    if (this.#waitingWeight <= this.#budget) return;
    let heaviest = document;
    for (const each of this.#results.values()) {
      if (each && each.waitingWeight > heaviest.waitingWeight) heaviest = each;
    }
    return andThen(this.#flush(heaviest), () => {});
  }

  #flush(document: SpillingDocument): Promise<StoredTable> {
    this.#waitingWeight -= document.waitingWeight;
    return document.flush(this.#hasRoomFor(document));
  }

  #hasRoomFor(document: SpillingDocument): boolean {
    let weight = document.storedWeight + document.waitingWeight;
    for (const each of this.#results.values()) if (each && each !== document) weight += each.keptWeight;
    return weight <= 2 * this.#budget;
  }
}

async function* later(batches: PromiseLike<readonly RecordBatch[]>): AsyncGenerator<RecordBatch> {
  yield* await batches;
}
