import type { Data, DataType } from "apache-arrow";
import { BATCH_BYTES, BATCH_ROWS, cellBytes } from "../../tables/batch-size.ts";
import { concatColumns } from "../../tables/concat-columns.ts";
import { sliceColumn } from "../../tables/slice-batch.ts";

/** A page this long is a batch as it is, which saves copying it. */
const ENOUGH_ROWS = 16_384;

/** Each column is cut into pages in its own way. This hands out one column's cells in the lengths of batches. */
export class PieceQueue {
  readonly #pieces: Iterator<Data>;
  readonly #type: DataType;
  #ready: Data[] = [];

  constructor(pieces: Iterable<Data>, type: DataType) {
    this.#pieces = pieces[Symbol.iterator]();
    this.#type = type;
  }

  /** Decodes a batch's worth, and gives how many cells are ready. None means that the column has ended. */
  fill(): number {
    let [rows, bytes] = [0, 0];
    for (let at = 0; rows < ENOUGH_ROWS && bytes < BATCH_BYTES; at++) {
      const piece = this.#ready[at] ?? (this.#pieces.next().value as Data | undefined);
      if (!piece) break;
      this.#ready[at] = piece;
      rows += piece.length;
      bytes += cellBytes(piece, 0, piece.length);
    }
    return Math.min(rows, BATCH_ROWS);
  }

  take(count: number): Data {
    const taken: Data[] = [];
    for (let left = count; left > 0;) {
      const piece = this.#ready.shift()!;
      const length = Math.min(left, piece.length);
      if (length < piece.length) this.#ready.unshift(sliceColumn(piece, length, piece.length - length));
      taken.push(sliceColumn(piece, 0, length));
      left -= length;
    }
    return concatColumns(this.#type, taken);
  }
}
