// The XML parts of a workbook, each parsed as it is unpacked.
import { type FileEntry, Reader, ZipReader } from "@zip.js/zip.js/lib/zip-core-native.js";
import { SaxesParser } from "saxes";
import type { ByteSource } from "../byte-source.ts";
import { heedCancel } from "../text/chunks-of.ts";
import { checkUnpackedSize } from "../text/unpack.ts";

export type Attributes = Readonly<Record<string, string | undefined>>;

/** Elements are named without their prefix, which programs choose freely. */
export interface XmlHandler {
  open?(name: string, attributes: Attributes): void;
  text?(text: string): void;
  close?(name: string): void;
}

/** A cell holds 32,767 characters. The parser keeps all that lies between two tags, and every open element. */
const MOST_BETWEEN_TAGS = 2 ** 22;
const MOST_DEPTH = 100;

export function damaged(cause: string): Error {
  return new Error(`it seems damaged, or is no Excel workbook (${cause}).`);
}

class SourceReader extends Reader<ByteSource> {
  constructor(readonly source: ByteSource) {
    super(source);
    this.size = source.byteLength;
  }

  override readUint8Array(start: number, length: number): Promise<Uint8Array> {
    return this.source.read(start, start + length);
  }
}

export class Archive {
  private constructor(
    private readonly source: ByteSource,
    private readonly entries: ReadonlyMap<string, FileEntry>,
  ) {}

  static async open(source: ByteSource): Promise<Archive> {
    const signature = String.fromCharCode(...(await source.read(0, 4)));
    if (signature === "\xd0\xcf\x11\xe0")
      throw new Error(
        "it has a password, or is in Excel's old format. Save it as .xlsx, without a password.",
      );
    if (signature !== "PK\x03\x04")
      throw new Error('it is not an Excel workbook. If it is text, set "format" to "csv".');
    const entries = await new ZipReader(new SourceReader(source))
      .getEntries()
      .catch((error: Error) => Promise.reject(damaged(error.message)));
    const files = entries.filter((entry) => !entry.directory);
    return new Archive(source, new Map(files.map((file) => [keyOf(file.filename), file])));
  }

  async parse(path: string, handler: XmlHandler): Promise<void> {
    for await (const _ of this.parseInSteps(path, handler));
  }

  /** Stops after each chunk, for the caller to take what the handler has made of it. */
  async *parseInSteps(path: string, handler: XmlHandler): AsyncGenerator<void> {
    const parser = new SaxesParser({ xmlns: false, position: false });
    let [untagged, depth] = [0, 0];
    parser.on("opentag", ({ name, attributes }) => {
      untagged = 0;
      if (++depth > MOST_DEPTH) throw damaged(`${path} is nested too deeply`);
      handler.open?.(localName(name), attributes);
    });
    parser.on("closetag", ({ name }) => {
      depth--;
      handler.close?.(localName(name));
    });
    for (const event of ["text", "cdata"] as const) parser.on(event, (text) => handler.text?.(text));
    parser.on("error", ({ message }) => {
      throw damaged(`${path}: ${message}`);
    });
    for await (const text of this.#textOf(path)) {
      if ((untagged += text.length) > MOST_BETWEEN_TAGS)
        throw new Error("a cell is over 4 MiB long, which is the limit. Excel's own is 32,767 characters.");
      parser.write(text);
      yield await heedCancel(this.source);
    }
    parser.close();
  }

  async *#textOf(path: string): AsyncGenerator<string> {
    const entry = this.entries.get(keyOf(path));
    if (!entry) throw damaged(`it lacks ${path}`);
    // The library holds an entry to the size that it states.
    checkUnpackedSize(entry.uncompressedSize, this.source.byteLength, "Save the sheet as CSV");
    const { readable, writable } = new TextDecoderStream("utf-8", { fatal: true });
    const unpacked = entry.getData(writable, { useWebWorkers: false, checkSignature: true });
    // If it fails before it has taken the stream, nothing else would end that.
    unpacked.catch((error: unknown) => writable.abort(error)).catch(() => {});
    try {
      yield* readable;
      await unpacked;
    } catch (error) {
      throw damaged(`${path}: ${(error as Error).message}`);
    }
  }
}

function keyOf(path: string): string {
  return path.replaceAll("\\", "/").toLowerCase();
}

export function localName(name: string): string {
  return name.slice(name.indexOf(":") + 1);
}
