import { inflateRawSync } from "node:zlib";
import { convertBinary, type Workbook } from "@borgar/xlsx-convert";

const maxUnpacked = 100 * 2 ** 20;
const partSignature = "PK\x03\x04";

export async function openWorkbook(bytes: Uint8Array): Promise<Workbook> {
  const archive = Buffer.from(bytes);
  const signature = archive.toString("latin1", 0, 4);
  if (signature === "\xd0\xcf\x11\xe0")
    throw new Error("it has a password, or is in Excel's old format. Save it as .xlsx, without a password.");
  if (signature !== partSignature)
    throw new Error('it is not an Excel workbook. If it is text, set "format" to "csv".');
  let styles = "";
  for (const [name, part] of partsOf(archive)) if (name.endsWith("styles.xml")) styles = part.toString();
  const options = { cellFormulas: true, skipStyledEmptyCells: true, reportUnsupported: false };
  const workbook = await convertBinary(archive, "", options).catch((error: Error) => {
    throw new Error(`it seems damaged, or is no Excel workbook (${error.message}).`, { cause: error });
  });
  for (const at of localDateStyles(styles)) workbook.styles![at] = { numberFormat: "yyyy-mm-dd" };
  return workbook;
}

/** Holds the archive to its limit by unpacking it, since the sizes that it states need not be true. */
function* partsOf(archive: Buffer): Generator<[name: string, part: Buffer]> {
  let left = maxUnpacked;
  for (let at = 0; at >= 0 && at + 30 < archive.length; at = archive.indexOf(partSignature, at + 1)) {
    const nameEnd = at + 30 + archive.readUInt16LE(at + 26);
    const rest = archive.subarray(nameEnd + archive.readUInt16LE(at + 28));
    let part: Buffer = Buffer.alloc(0);
    try {
      const isStored = archive[at + 8] === 0;
      part = isStored
        ? rest.subarray(0, archive.readUInt32LE(at + 18))
        : inflateRawSync(rest, { maxOutputLength: left });
    } catch (error) {
      // Any other fault is the library's to find, if these bytes are a part at all.
      if (error instanceof RangeError) left = 0;
    }
    left -= part.length;
    if (left <= 0)
      throw new Error("it unpacks to over 100 MiB, the limit for a workbook. Save the sheet as CSV.");
    yield [archive.toString("latin1", at + 30, nameEnd), part];
  }
}

/** Excel in East Asia and Thailand has built-in formats for dates and times that the library takes for numbers. */
function localDateStyles(styles: string): number[] {
  const idsIn = (xml: string, tag: string) =>
    Array.from(xml.matchAll(new RegExp(`<(?:\\w+:)?${tag}\\b[^>]*`, "g")), ([element]) =>
      Number(/numFmtId="(\d+)/.exec(element)?.[1]),
    );
  const own = new Set(idsIn(styles, "numFmt"));
  const isDate = (id: number) => (id >= 27 && id <= 36) || (id >= 50 && id <= 58) || (id >= 71 && id <= 81);
  const ids = idsIn(styles.split(/cellXfs\b/)[1] ?? "", "xf");
  return ids.flatMap((id, at) => (isDate(id) && !own.has(id) ? [at] : []));
}
