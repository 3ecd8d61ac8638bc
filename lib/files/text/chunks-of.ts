import type { ByteSource } from "../byte-source.ts";
import { checkUnpackedSize, gunzip } from "./unpack.ts";

const chunkBytes = 2 ** 18;

/** A file's bytes from first to last, unpacked if they are gzipped. */
export async function* chunksOf(source: ByteSource): AsyncGenerator<Uint8Array, void> {
  const first = await source.read(0, chunkBytes);
  if (first[0] !== 0x1f || first[1] !== 0x8b) return yield* storedChunks(source, first);
  let size = 0;
  for await (const chunk of gunzip(storedChunks(source, first), chunkBytes)) {
    checkUnpackedSize((size += chunk.length), source.byteLength);
    await heedCancel(source);
    yield chunk;
  }
}

/** A cancelled run's files refuse to be read. Work that goes on for long without reading asks in between. */
export async function heedCancel(source: ByteSource): Promise<void> {
  await source.read(0, 1);
}

async function* storedChunks(source: ByteSource, first: Uint8Array): AsyncGenerator<Uint8Array, void> {
  let chunk = first;
  for (let start = chunkBytes; start < source.byteLength; start += chunkBytes) {
    // The disk works on the next one meanwhile. Its failure matters only if it is asked for.
    const next = source.read(start, start + chunkBytes);
    next.catch(() => {});
    yield chunk;
    chunk = await next;
  }
  yield chunk;
}
