import type { RecordBatch } from "apache-arrow";
import type { RunResult } from "../../index.ts";
import { rowReader } from "../../tables/row-reader.ts";
import { toJson } from "../../tables/to-json.ts";
import { blankSecrets, SHORTEST_SECRET } from "../../validation/blank.ts";

const pieceLength = 1 << 16;

const stringify = (value: unknown) => JSON.stringify(toJson(value));
const blanked = (_: string, value: unknown): unknown =>
  typeof value === "string" ? blankSecrets(value, SHORTEST_SECRET) : value;

/** The result's own JSON, with a row a line. It comes in pieces, as it may be longer than a string can be. */
export async function* formatResult(result: RunResult): AsyncIterable<string> {
  const { outputs, loops, operators, steps } = result;
  yield `{\n  "outputs": {`;
  for (const [index, id] of Object.keys(outputs).entries()) {
    yield `${index > 0 ? "," : ""}\n    ${stringify(id)}: `;
    yield* formatRows(result.batches(id));
  }
  yield `\n  },\n  "loops": ${JSON.stringify(toJson(loops), blanked)},\n  "operators": ${stringify(operators)}`;
  yield Object.keys(steps).length > 0 ? `,\n  "steps": ${stringify(steps)}\n}\n` : "\n}\n";
}

async function* formatRows(batches: AsyncIterable<RecordBatch>): AsyncIterable<string> {
  let piece = "[";
  let separator = "";
  for await (const batch of batches) {
    const read = rowReader(batch);
    for (let row = 0, length = batch.numRows; row < length; row++) {
      piece += `${separator}\n      ${stringify(read(row))}`;
      separator = ",";
      if (piece.length >= pieceLength) {
        yield piece;
        piece = "";
      }
    }
  }
  yield `${piece}${separator && "\n    "}]`;
}
