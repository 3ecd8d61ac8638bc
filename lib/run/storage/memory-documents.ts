import type { RecordBatch } from "apache-arrow";
import type { StampedState } from "../../../actors/messages.ts";
import type { DocumentStore } from "../../../actors/store.ts";
import { bytesOf } from "../../tables/batch-size.ts";
import { claimMemory } from "../../tables/claim-memory.ts";
import { ResultDocument } from "./result-document.ts";

/** Answers at once, and copies or encodes nothing that it does not have to. */
export class MemoryDocuments implements DocumentStore {
  // A released document keeps its key: a loop makes it again in the next iteration, and deleting is slow.
  readonly #results = new Map<string, ResultDocument | undefined>();
  readonly #states = new Map<string, readonly StampedState[] | undefined>();

  exists(uri: string): boolean {
    return (this.#results.get(uri) ?? this.#states.get(uri)) !== undefined;
  }

  create(uri: string): void {
    this.#results.set(uri, new ResultDocument());
  }

  append(uri: string, batch: RecordBatch): void {
    claimMemory(bytesOf(batch));
    this.#result(uri).append(batch);
  }

  read(uri: string): readonly RecordBatch[] {
    return this.#result(uri).read();
  }

  readWhole(uri: string): readonly RecordBatch[] {
    return this.read(uri);
  }

  writeState(uri: string, rows: readonly StampedState[]): void {
    this.#states.set(uri, rows);
  }

  readState(uri: string): readonly StampedState[] {
    return this.#states.get(uri) ?? [];
  }

  release(uri: string): void {
    if (this.#results.has(uri)) this.#results.set(uri, undefined);
    else this.#states.set(uri, undefined);
  }

  #result(uri: string): ResultDocument {
    const document = this.#results.get(uri);
    if (!document) throw new Error(`there is no document ${JSON.stringify(uri)}`);
    return document;
  }
}
