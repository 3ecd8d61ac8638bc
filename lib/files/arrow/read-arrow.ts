// Reads Arrow IPC, in the file or the stream format.
import type { FileHandle } from "node:fs/promises";
import { compressionRegistry, CompressionType, RecordBatchReader, type RecordBatch } from "apache-arrow";
import { decompressZstd } from "hyparquet-compressors";
import { batchOf } from "../../tables/batch-of.ts";
import { plainType } from "../../tables/column-types.ts";
import { emptyBatch } from "../../tables/conform.ts";
import { plainColumn } from "../../tables/plain-column.ts";
import { withEmptyNames } from "../../tables/read-ipc.ts";
import { schemaOf } from "../../tables/schema-of.ts";
import { sliceBatch } from "../../tables/slice-batch.ts";
import type { ByteSource } from "../byte-source.ts";
import { batchRows, type Warn } from "../codec.ts";
import { decompressLz4Frame } from "../lz4.ts";
import { nameColumns } from "../name-columns.ts";

export async function* readArrow(source: ByteSource, _: unknown, warn: Warn): AsyncGenerator<RecordBatch> {
  await checkEnds(source);
  registerCodec(CompressionType.LZ4_FRAME, decompressLz4Frame);
  // The copy starts at a multiple of 8, as Arrow's typed arrays must.
  registerCodec(CompressionType.ZSTD, (bytes) => decompressZstd(bytes).slice());
  const reader = await RecordBatchReader.from(fileHandleOf(source));
  await reader.open();
  const { fields } = withEmptyNames(reader).schema;
  const names = fields.map(({ name }) => name);
  const schema = schemaOf(
    new Set(names).size < names.length ? nameColumns(names, warn) : names,
    fields.map(({ type }) => plainType(type)),
  );
  let hasRows = false;
  for await (const { data } of reader) {
    const batch = batchOf(schema, data.children.map(plainColumn), data.length);
    for (let start = 0; start < batch.numRows; start += batchRows)
      yield sliceBatch(batch, start, start + batchRows);
    hasRows ||= batch.numRows > 0;
  }
  if (!hasRows && fields.length > 0) yield emptyBatch(schema);
}

/** Arrow's reader takes a file that is empty, or cut off between two batches, for a whole one. */
async function checkEnds(source: ByteSource): Promise<void> {
  const head = String.fromCharCode(...(await source.read(0, 6)));
  const tail = String.fromCharCode(
    ...(await source.read(Math.max(0, source.byteLength - 8), source.byteLength)),
  );
  const marker = "\xff\xff\xff\xff";
  if (head !== "ARROW1" && !head.startsWith(marker)) throw new Error("it is not an Arrow file.");
  if (source.byteLength < 18 || !tail.endsWith(head === "ARROW1" ? head : `${marker}\0\0\0\0`)) {
    throw new Error("it is cut off: the end of an Arrow file is missing.");
  }
}

/** The registry is shared with the application, whose own codecs stay. */
function registerCodec(type: CompressionType, decode: (bytes: Uint8Array) => Uint8Array): void {
  const known = compressionRegistry.get(type);
  if (!known?.decode) compressionRegistry.set(type, { ...known, decode });
}

/** Only from what looks like one of Node's file handles does Arrow read a batch at a time. */
function fileHandleOf(source: ByteSource): FileHandle {
  const handle = {
    fd: 0,
    stat: () => Promise.resolve({ size: source.byteLength }),
    close: () => Promise.resolve(),
    async read(buffer: Uint8Array, offset: number, length: number, position: number) {
      const bytes = await source.read(position, position + length);
      if (bytes.length === 0 && length > 0)
        throw new Error("it is damaged: it refers to bytes past its end.");
      buffer.set(bytes, offset);
      return { bytesRead: bytes.length, buffer };
    },
  };
  return handle as unknown as FileHandle;
}
