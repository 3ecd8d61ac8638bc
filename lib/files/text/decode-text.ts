// From bytes to text, in the encodings that people save files in.
import type { ByteSource } from "../byte-source.ts";
import type { Warn } from "../codec.ts";
import { LineError } from "../file-error.ts";

const chunkBytes = 2 ** 18;

const signatures = [
  ["PK\x03\x04", "it is a ZIP archive, such as an Excel workbook, not text. Save it as CSV"],
  ["\xd0\xcf\x11\xe0", "it is an Excel workbook, not text. Save it as CSV"],
  ["\x1f\x8b", "it is compressed with gzip. Unpack it first"],
  ["PAR1\x15", 'it is a Parquet file. Set "format" to "parquet"'],
  ["ARROW1\0", 'it is an Arrow file. Set "format" to "arrow"'],
  ["\xff\xfe\0\0", "it is in UTF-32. Save it as UTF-8"],
  ["\0\0\xfe\xff", "it is in UTF-32. Save it as UTF-8"],
] as const;

/** The text, in chunks, without its byte order mark. Bytes that the encoding does not allow are an error. */
export async function* decodeText(source: ByteSource, encoding: string): AsyncGenerator<string, void> {
  const decoder = createDecoder(encoding, true);
  for (let start = 0; start <= source.byteLength; start += chunkBytes) {
    const bytes = await source.read(start, start + chunkBytes);
    let text;
    try {
      // Without `stream`, Node 20 reads Windows-1252 as Latin-1 and loses the euro sign.
      text = decoder.decode(bytes, { stream: true });
      if (bytes.length < chunkBytes) text += decoder.decode();
    } catch {
      const line = await lineOf(source, encoding, /\ufffd/);
      throw new LineError(line, `it is not valid ${encoding}. Set "encoding" to the one it was saved in.`);
    }
    yield text;
  }
}

/** UTF-8 or UTF-16 if the bytes say so, and otherwise Windows-1252 if the text looks Western in it. */
export async function detectEncoding(source: ByteSource, warn: Warn): Promise<string> {
  const head = String.fromCharCode(...(await source.read(0, 512)));
  const foreign = signatures.find(([signature]) => head.startsWith(signature));
  if (foreign) throw new Error(`${foreign[1]}.`);
  if (head.startsWith("\xef\xbb\xbf")) return "utf-8";
  if (head.startsWith("\xff\xfe")) return "utf-16le";
  if (head.startsWith("\xfe\xff")) return "utf-16be";
  const zeros = (parity: number) =>
    head.split("").filter((byte, at) => byte === "\0" && at % 2 === parity).length;
  if (zeros(1) > head.length / 8 + 2 * zeros(0)) return "utf-16le";
  if (zeros(0) > head.length / 8 + 2 * zeros(1)) return "utf-16be";
  try {
    for await (const _ of decodeText(source, "utf-8"));
    return "utf-8";
  } catch (error) {
    if (!(error instanceof LineError)) throw error;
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
  for (let start = 0; start <= source.byteLength; start += chunkBytes) {
    const bytes = await source.read(start, start + chunkBytes);
    const text =
      decoder.decode(bytes, { stream: true }) + (bytes.length < chunkBytes ? decoder.decode() : "");
    const at = text.search(pattern);
    line += (at < 0 ? text : text.slice(0, at)).split("\n").length - 1;
    if (at >= 0) return line;
  }
  return 0;
}
