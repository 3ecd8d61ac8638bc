import { outputUris } from "../../workflow/plan/uris.ts";
import { tableOf } from "../../tables/table-of.ts";
import { MemoryDocuments } from "./memory-documents.ts";
import type { Output, Store } from "./store.ts";

/** The default store: nothing of it outlives the run but the outputs. */
export const memoryStore: Store = {
  open({ graph }) {
    const documents = new MemoryDocuments();
    const takeOutput = (id: string): [string, Output] => {
      const uri = outputUris(id).result;
      const batches = documents.read(uri);
      documents.release(uri);
      return [id, { table: tableOf(batches), batches: () => batches }];
    };
    return { documents, finish: () => new Map(graph.outputs.map(takeOutput)), close() {} };
  },
};
