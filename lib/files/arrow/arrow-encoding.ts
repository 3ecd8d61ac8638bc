import { Message, RecordBatchFileWriter, util, type Schema } from "apache-arrow";
import { batchOf } from "../../tables/batch-of.ts";
import type { Encoding } from "../codec.ts";

/** Arrow's writer, with its output handed over part by part in place of being queued. */
class PartWriter extends RecordBatchFileWriter {
  #parts: Uint8Array[] = [];

  take(): Uint8Array {
    return util.joinUint8Arrays(this.#parts.splice(0))[0];
  }

  protected override _write(chunk: ArrayBufferView): this {
    this.#parts.push(util.toUint8Array(chunk));
    this._position += chunk.byteLength;
    return this;
  }

  /** The format has the schema at the start too, which Arrow's JavaScript writer leaves out. */
  protected override _writeSchema(schema: Schema): this {
    return super._writeSchema(schema)._writeMessage(Message.from(schema));
  }
}

/** The IPC file format, also known as Feather 2, without compression. */
export const arrowEncoding: Encoding = {
  typed: true,
  createEncoder(schema) {
    const writer = new PartWriter();
    writer.reset(undefined, schema);
    return {
      encode(batch) {
        // Given a schema that differs even in a list item's name, the writer would end the file in silence.
        writer.write(batchOf(schema, batch.data.children, batch.numRows));
        return writer.take();
      },
      finish() {
        writer.finish();
        return writer.take();
      },
    };
  },
};
