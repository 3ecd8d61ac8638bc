// From bytes to text, in the encodings that people save files in.
import type { ByteSource } from "../byte-source.ts";
import type { Warn } from "../codec.ts";
import { LineError } from "../file-error.ts";
import { isUtf8 } from "../file-system.ts";
import { chunksOf } from "./chunks-of.ts";

const appendedUtf16 = /^(?:\xff\xfe.\0|\xfe\xff\0)/m;
const signatures = [
  [
    "PK\x03\x04",
    'it is a ZIP archive, such as an Excel workbook, not text. For a workbook, set "format" to "xlsx"',
  ],
  ["\xd0\xcf\x11\xe0", "it is an old or encrypted Excel workbook, not text. Save it as .xlsx or CSV"],
  ["\x1f\x8b", "it is gzipped twice. Unpack it first"],
  ["(\xb5/\xfd", "it is compressed with Zstandard, and only gzip is read. Unpack it first"],
  ["\xfd7zXZ", "it is compressed with xz, and only gzip is read. Unpack it first"],
  ["BZh91AY", "it is compressed with bzip2, and only gzip is read. Unpack it first"],
  ["PAR1\x15", 'it is a Parquet file. Set "format" to "parquet"'],
  ["ARROW1\0", 'it is an Arrow file. Set "format" to "arrow"'],
  ["\xff\xfe\0\0", "it is in UTF-32. Save it as UTF-8"],
  ["\0\0\xfe\xff", "it is in UTF-32. Save it as UTF-8"],
] as const;

/** The text, in chunks, without its byte order mark. Bytes that the encoding does not allow are an error. */
export async function* decodeText(source: ByteSource, encoding: string): AsyncGenerator<string, void> {
  const decoder = createDecoder(encoding, true);
  const decode = async (bytes?: Uint8Array) => {
    try {
      // Without `stream`, Node 20 reads Windows-1252 as Latin-1 and loses the euro sign.
      return decoder.decode(bytes, { stream: bytes !== undefined });
    } catch {
      throw await invalid(source, encoding);
    }
  };
  for await (const bytes of chunksOf(source)) yield await decode(bytes);
  yield await decode();
}

/** The same as UTF-8, in chunks of whole characters. */
export async function* utf8Of(source: ByteSource, encoding: string): AsyncGenerator<Uint8Array, void> {
  if (createDecoder(encoding, true).encoding !== "utf-8") {
    for await (const text of decodeText(source, encoding)) yield new TextEncoder().encode(text);
    return;
  }
  let cut: Uint8Array = new Uint8Array(0);
  let isFirst = true;
  for await (const chunk of chunksOf(source)) {
    const bytes = cut.length === 0 ? chunk : concatBytes([cut, chunk]);
    const start: number = isFirst && bytes[0] === 0xef && bytes[1] === 0xbb && bytes[2] === 0xbf ? 3 : 0;
    const whole = bytes.subarray(start, endOfWholeCharacters(bytes));
    if (!isUtf8(whole)) throw await invalid(source, encoding);
    cut = bytes.subarray(start + whole.length);
    isFirst &&= start + whole.length === 0;
    yield whole;
  }
  if (cut.length > 0) throw await invalid(source, encoding);
}

export function concatBytes(parts: readonly Uint8Array[]): Uint8Array {
  const bytes = new Uint8Array(parts.reduce((size, part) => size + part.length, 0));
  let size = 0;
  for (const part of parts) {
    bytes.set(part, size);
    size += part.length;
  }
  return bytes;
}

/** A character's first byte tells its length by its leading ones. */
function endOfWholeCharacters(bytes: Uint8Array): number {
  let last = bytes.length - 1;
  while (last > 0 && last > bytes.length - 4 && bytes[last]! >> 6 === 2) last--;
  return last >= 0 && last + Math.clz32(~(bytes[last]! << 24)) > bytes.length ? last : bytes.length;
}

async function invalid(source: ByteSource, encoding: string): Promise<LineError> {
  const line = await lineOf(source, encoding, /\ufffd/);
  return new LineError(line, `it is not valid ${encoding}. Set "encoding" to the one it was saved in.`);
}

/** UTF-8 or UTF-16 if the bytes say so, and otherwise Windows-1252 if the text looks Western in it. */
export async function detectEncoding(source: ByteSource, warn: Warn): Promise<string> {
  let head = "";
  for await (const chunk of chunksOf(source)) {
    head += String.fromCharCode(...chunk.subarray(0, 512 - head.length));
    if (head.length === 512) break;
  }
  const foreign = signatures.find(([signature]) => head.startsWith(signature));
  if (foreign) throw new Error(`${foreign[1]}.`);
  if (head.startsWith("\xef\xbb\xbf")) return "utf-8";
  if (head.startsWith("\xff\xfe")) return "utf-16le";
  if (head.startsWith("\xfe\xff")) return "utf-16be";
  // Where UTF-16 is appended to other text, its zeros say nothing of the start.
  const [start = ""] = head.split(appendedUtf16);
  const zeros = (parity: number) =>
    start.split("").filter((byte, at) => byte === "\0" && at % 2 === parity).length;
  if (zeros(1) > head.length / 8 + 2 * zeros(0)) return "utf-16le";
  if (zeros(0) > head.length / 8 + 2 * zeros(1)) return "utf-16be";
  try {
    for await (const _ of utf8Of(source, "utf-8"));
    return "utf-8";
  } catch (error) {
    if (!(error instanceof LineError)) throw error;
    const joint = await lineOf(source, "windows-1252", appendedUtf16);
    if (joint > 0)
      throw new LineError(joint, "text in UTF-16 is appended to it here. Save it in one encoding.");
    const looksOtherwise = (await lineOf(source, "windows-1252", /[^\0-\x7f]{4}|[\x81\x8d\x8f\x90\x9d]/)) > 0;
    const partlyUtf8 = (await lineOf(source, "utf-8", /[\xa0-\u024f\u2010-\u20ac]/)) > 0;
    if (looksOtherwise || partlyUtf8) throw error;
    warn(
      `line ${error.line} is not UTF-8, so the file is read as Windows-1252. Set "encoding" to settle it.`,
    );
    return "windows-1252";
  }
}

function createDecoder(encoding: string, fatal: boolean): TextDecoder {
  try {
    return new TextDecoder(encoding, { fatal });
  } catch {
    throw new Error(
      `the encoding "${encoding}" is unknown. Some known ones: utf-8, utf-16le, windows-1252, shift_jis.`,
    );
  }
}

/** The first line on which the pattern matches, or 0. */
async function lineOf(source: ByteSource, encoding: string, pattern: RegExp): Promise<number> {
  const decoder = createDecoder(encoding, false);
  let line = 1;
  for await (const bytes of chunksOf(source)) {
    const text = decoder.decode(bytes, { stream: true });
    const at = text.search(pattern);
    line += (at < 0 ? text : text.slice(0, at)).split("\n").length - 1;
    if (at >= 0) return line;
  }
  return pattern.test(decoder.decode()) ? line : 0;
}
