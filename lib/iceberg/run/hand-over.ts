import type { Table } from "apache-arrow";
import { outputUris } from "../../workflow/plan/uris.ts";
import type { Output } from "../../run/storage/store.ts";
import { tableOf } from "../../tables/table-of.ts";
import type { SpillingDocuments } from "./spilling-documents.ts";

/** `result.outputs` cannot wait for a file, so outputs are loaded now, as long as they fit within `room` bytes. */
export async function handOver(
  documents: SpillingDocuments,
  ids: readonly string[],
  room: number,
): Promise<Map<string, Output>> {
  const outputs = new Map<string, Output>();
  let left = room;
  for (const id of ids) {
    const document = documents.result(outputUris(id).result);
    const weight = document.storedWeight;
    const fits = weight <= left;
    if (fits) left -= weight;
    const tooLarge = (): Table => {
      const [name, size] = [JSON.stringify(id), Math.ceil(weight / 2 ** 20)];
      throw new Error(
        `the output ${name} takes ${size} MiB, more than the store's "outputBytes" leaves for it; ` +
          `read it with result.batches(${name})`,
      );
    };
    outputs.set(id, {
      table: fits ? tableOf(await document.readWhole()) : tooLarge,
      batches: () => document.read(),
    });
  }
  return outputs;
}
