// From bytes to text.
import type { ByteSource } from "../byte-source.ts";
import { LineError } from "../file-error.ts";
import { isUtf8 } from "../file-system.ts";
import { chunksOf } from "./chunks-of.ts";

const ADVICE = 'Set "encoding" to the one it was saved in. Excel on a Western machine saves windows-1252.';
const byteOrderMarks = [
  ["\xef\xbb\xbf", "utf-8"],
  ["\xff\xfe", "utf-16le"],
  ["\xfe\xff", "utf-16be"],
] as const;
/** How files begin that are no text. */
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
export async function* decodeText(
  source: ByteSource,
  encoding: string,
  advice = ADVICE,
): AsyncGenerator<string, void> {
  const decoder = createDecoder(encoding, true);
  const decode = async (bytes?: Uint8Array) => {
    try {
      // Without `stream`, Node 20 reads Windows-1252 as Latin-1 and loses the euro sign.
      return decoder.decode(bytes, { stream: bytes !== undefined });
    } catch {
      throw await invalid(source, encoding, advice);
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

async function invalid(source: ByteSource, encoding: string, advice = ADVICE): Promise<LineError> {
  const decoder = createDecoder(encoding, false);
  let line = 1;
  for await (const bytes of chunksOf(source)) {
    const [valid = "", rest] = decoder.decode(bytes, { stream: true }).split("\ufffd", 2);
    line += valid.split("\n").length - 1;
    if (rest !== undefined) break;
  }
  return new LineError(line, `it is not valid ${encoding}. ${advice}`);
}

/** What its byte order mark says, or else the given one, or else UTF-8. */
export async function encodingOf(source: ByteSource, given?: string): Promise<string> {
  let head = "";
  for await (const chunk of chunksOf(source)) {
    head += String.fromCharCode(...chunk.subarray(0, 8 - head.length));
    if (head.length === 8) break;
  }
  const foreign = signatures.find(([signature]) => head.startsWith(signature));
  if (foreign) throw new Error(`${foreign[1]}.`);
  const encoding = byteOrderMarks.find(([mark]) => head.startsWith(mark))?.[1] ?? given;
  // UTF-16 without a mark would pass for UTF-8.
  if (!encoding && head.slice(0, 2).includes("\0"))
    throw new LineError(
      1,
      'it starts with a NUL character. If it is UTF-16, set "encoding" to "utf-16le" or "utf-16be".',
    );
  return encoding ?? "utf-8";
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
