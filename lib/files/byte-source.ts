/** Bytes that can be read in any order, and more than once: a file, an object in a bucket, an array. */
export interface ByteSource {
  readonly byteLength: number;
  /** From `start` up to `end`, or up to the last byte if that comes first. */
  read(start: number, end: number): Promise<Uint8Array>;
}

export function byteSource(bytes: Uint8Array): ByteSource {
  return { byteLength: bytes.length, read: (start, end) => Promise.resolve(bytes.subarray(start, end)) };
}
