// Positions in a table or a vector, which is a series of chunks.

/** Where each chunk starts, and then the total. */
export function startsOf(chunks: readonly { readonly length: number }[]): number[] {
  const starts = [0];
  for (let c = 0; c < chunks.length; c++) starts.push(starts[c]! + chunks[c]!.length);
  return starts;
}

/** The last chunk that starts at or before a position. */
export function chunkAt(starts: readonly number[], index: number): number {
  let low = 0;
  let high = starts.length - 2;
  while (low < high) {
    const middle = (low + high + 1) >> 1;
    if (starts[middle]! <= index) low = middle;
    else high = middle - 1;
  }
  return low;
}

/** Reads by overall position, and gives null out of range. It keeps the reader of the chunk last read. */
export function chunkedReader<T>(
  starts: readonly number[],
  readerOf: (chunk: number) => (index: number) => T,
): (index: number) => T | null {
  let start = 0;
  let end = 0;
  let read: (index: number) => T;
  return (index) => {
    if (!Number.isInteger(index)) return null;
    if (index < start || index >= end) {
      if (index < 0 || index >= starts.at(-1)!) return null;
      const chunk = chunkAt(starts, index);
      read = readerOf(chunk);
      start = starts[chunk]!;
      end = starts[chunk + 1]!;
    }
    return read(index - start);
  };
}

/** The pieces of chunks between two positions, counted as `Array.prototype.slice` counts. There is at least one. */
export function sliceChunks<T>(
  starts: readonly number[],
  begin: number | undefined,
  end: number | undefined,
  slice: (chunk: number, start: number, end: number) => T,
): T[] {
  const total = starts.at(-1)!;
  const from = clamp(begin ?? 0, total);
  const to = clamp(end ?? total, total);
  if (from >= to) return [slice(0, 0, 0)];
  const pieces: T[] = [];
  for (let chunk = chunkAt(starts, from); starts[chunk]! < to; chunk++) {
    const start = starts[chunk]!;
    pieces.push(slice(chunk, Math.max(from, start) - start, Math.min(to, starts[chunk + 1]!) - start));
  }
  return pieces;
}

function clamp(position: number, total: number): number {
  const whole = Math.trunc(position) || 0;
  return whole < 0 ? Math.max(total + whole, 0) : Math.min(whole, total);
}
