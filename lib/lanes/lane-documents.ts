import type { RecordBatch } from "apache-arrow";
import { TEXT } from "../tables/column-types.ts";
import { emptyBatch } from "../tables/conform.ts";
import { schemaOf } from "../tables/schema-of.ts";
import type { Graph } from "../workflow/graph.ts";
import { listedIn } from "../workflow/loop-body.ts";
import { outputUris } from "../workflow/plan/uris.ts";
import { MemoryDocuments } from "../run/storage/memory-documents.ts";
import type { Tables } from "./lane.ts";

/** Tells an output that has not run from one that gave nothing. An inner skip puts it back like any rows. */
const NOT_RUN = "(not run in this iteration)";
const notRun = emptyBatch(schemaOf([NOT_RUN], [TEXT]));

/** A lane's documents, which begin with the body's side inputs. */
export class LaneDocuments extends MemoryDocuments {
  readonly #listed: readonly string[];

  constructor(graph: Graph, loop: string, sides: Tables) {
    super();
    this.#listed = listedIn(graph, loop);
    for (const [id, batches] of sides) this.fill(outputUris(id).result, batches);
  }

  fill(uri: string, batches: readonly RecordBatch[]): void {
    this.create(uri);
    for (const batch of batches) this.append(uri, batch);
  }

  /** What the workflow's outputs hold is of an iteration that need not be the one before. */
  forgetListed(): void {
    for (const id of this.#listed) this.fill(outputUris(id).result, [notRun]);
  }

  /** Those that have run since. */
  listed(): Tables {
    const all = this.#listed.map((id) => [id, this.read(outputUris(id).result)] as const);
    return new Map(all.filter(([, [first]]) => first?.schema.fields[0]?.name !== NOT_RUN));
  }
}
