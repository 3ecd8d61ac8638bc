// Reads Arrow IPC, in the file or the stream format.
import type { FileHandle } from "node:fs/promises";
import { compressionRegistry, CompressionType, RecordBatchReader, type RecordBatch } from "apache-arrow";
import { decompressZstd } from "hyparquet-compressors";
import { batchOf } from "../../tables/batch-of.ts";
import { BATCH_ROWS } from "../../tables/batch-size.ts";
import { fieldNames, plainType } from "../../tables/column-types.ts";
import { buildBatches, inBatches } from "../../tables/in-batches.ts";
import { plainColumn } from "../../tables/plain-column.ts";
import { withEmptyNames } from "../../tables/read-ipc.ts";
import { schemaOf } from "../../tables/schema-of.ts";
import { sliceColumn } from "../../tables/slice-batch.ts";
import type { ByteSource } from "../byte-source.ts";
import type { Warn } from "../codec.ts";
import { decompressLz4Frame } from "../lz4.ts";
import { ownNames, type TypedFile } from "../typed/typed-file.ts";
import { TypedReader } from "../typed/typed-reader.ts";
import { checkColumn } from "./check-column.ts";
import { checkFile } from "./check-file.ts";

export const arrowReader = (): TypedReader => new TypedReader(openArrow);

async function openArrow(source: ByteSource, warn: Warn): Promise<TypedFile> {
  const numRows = await checkFile(source);
  registerCodec(CompressionType.LZ4_FRAME, decompressLz4Frame);
  // The copy starts at a multiple of 8, as Arrow's typed arrays must.
  registerCodec(CompressionType.ZSTD, (bytes) => decompressZstd(bytes).slice());
  const open = async () => withEmptyNames(await (await RecordBatchReader.from(fileHandleOf(source))).open());
  const { fields, metadata } = (await open()).schema;
  const names = ownNames(fieldNames(fields), warn);
  const schema = schemaOf(
    names,
    fields.map(({ type }) => plainType(type)),
  );
  return {
    schema,
    pandas: metadata.get("pandas"),
    periods: new Map(
      fields.flatMap(({ metadata: marks }, at) => {
        if (marks.get("ARROW:extension:name") !== "pandas.period") return [];
        const [, frequency = "?"] =
          /"freq":\s*"(.*?)"/.exec(marks.get("ARROW:extension:metadata") ?? "") ?? [];
        return [[names[at]!, frequency]];
      }),
    ),
    numRows,
    async *batches() {
      for await (const { data } of await open()) {
        if (data.length === 0) continue;
        data.children.forEach((column, c) => checkColumn(column, names[c]!));
        const decode = (start: number, end: number): RecordBatch => {
          const columns = data.children.map((column) => plainColumn(sliceColumn(column, start, end - start)));
          return batchOf(schema, columns, end - start);
        };
        for (let start = 0; start < data.length; start += BATCH_ROWS) {
          for (const batch of buildBatches(start, Math.min(start + BATCH_ROWS, data.length), decode))
            yield* inBatches(batch);
        }
      }
    },
  };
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
