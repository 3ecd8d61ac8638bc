export const typedArrays = {
  Int8Array,
  Uint8Array,
  Uint8ClampedArray,
  Int16Array,
  Uint16Array,
  Int32Array,
  Uint32Array,
  Float32Array,
  Float64Array,
  BigInt64Array,
  BigUint64Array,
};

/**
 * For each array that overlaps another, the array whose memory it is to share: one of them that spans the rest,
 * or a new one that does. `preferred` ones are taken for that first, and count only if one of `arrays` overlaps them.
 */
export function sharedMemory(
  arrays: readonly ArrayBufferView[],
  preferred: readonly ArrayBufferView[],
): Map<ArrayBufferView, ArrayBufferView> {
  const byBuffer = new Map<ArrayBufferLike, ArrayBufferView[]>(arrays.map(({ buffer }) => [buffer, []]));
  for (const array of new Set([...preferred, ...arrays])) byBuffer.get(array.buffer)?.push(array);
  const shared = new Map<ArrayBufferView, ArrayBufferView>();
  for (const group of [...byBuffer.values()].flatMap(overlapping)) {
    if (group.length < 2) continue;
    const { buffer, byteOffset } = group[0]!;
    const start = byteOffset - (byteOffset % group.reduce((most, each) => Math.max(most, widthOf(each)), 1));
    const end = group.reduce((most, each) => Math.max(most, endOf(each)), 0);
    const memory =
      group.find((each) => each.byteOffset === start && endOf(each) === end) ??
      new Uint8Array(buffer, start, end - start);
    for (const array of group) if (array !== memory) shared.set(array, memory);
  }
  return shared;
}

function overlapping(arrays: readonly ArrayBufferView[]): ArrayBufferView[][] {
  const groups: ArrayBufferView[][] = [];
  let end = 0;
  for (const array of arrays.toSorted((a, b) => a.byteOffset - b.byteOffset)) {
    if (array.byteOffset >= end) groups.push([]);
    groups.at(-1)!.push(array);
    end = Math.max(end, endOf(array));
  }
  return groups;
}

function endOf({ byteOffset, byteLength }: ArrayBufferView): number {
  return byteOffset + byteLength;
}

function widthOf(array: ArrayBufferView): number {
  return (array as Uint8Array).BYTES_PER_ELEMENT;
}
