// Writes the least that makes an Excel workbook.
import { crc32, deflateRawSync } from "node:zlib";

/** A number with a format (a built-in one by its id), or a cell's own XML after its address. */
export type Cell = null | string | number | boolean | [number, string | number] | { xml: string };

const main = 'xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"';
const office = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";

export function workbook(
  sheets: Record<string, Cell[][]>,
  { properties = "", after = "", texts = [] as string[], respell = (xml: string) => xml } = {},
): Buffer {
  const formats: (string | number)[] = [0];
  function cellXml(cell: Cell): string {
    if (typeof cell === "string") return `t="inlineStr"><is><t>${cell}</t></is>`;
    if (typeof cell === "boolean") return `t="b"><v>${Number(cell)}</v>`;
    if (Array.isArray(cell)) return `s="${formats.push(cell[1]) - 1}"><v>${cell[0]}</v>`;
    return typeof cell === "number" ? `><v>${cell}</v>` : (cell?.xml ?? ">");
  }
  const rowXml = (cells: Cell[], row: number) =>
    `<row r="${row + 1}">${cells.map((cell, at) => `<c r="${"ABCDEFGHIJ"[at]}${row + 1}" ${cellXml(cell)}</c>`).join("")}</row>`;
  const relations = (list: string[][]) =>
    `<Relationships>${list.map(([type, to], at) => `<Relationship Id="r${at}" Type="${office}/${type}" Target="${to}"/>`).join("")}</Relationships>`;
  const names = Object.keys(sheets);
  const parts = Object.values(sheets).map((rows, at) => [
    `xl/${at}.xml`,
    `<worksheet ${main}><sheetData>${rows.map(rowXml).join("")}</sheetData>${after}</worksheet>`,
  ]);
  const codes = formats.map((code, at) =>
    typeof code === "string" ? `<numFmt numFmtId="${200 + at}" formatCode="${code}"/>` : "",
  );
  const styles = formats.map((code, at) => `<xf numFmtId="${typeof code === "string" ? 200 + at : code}"/>`);
  return zip(
    [
      ["_rels/.rels", relations([["officeDocument", "xl/workbook.xml"]])],
      [
        "xl/_rels/workbook.xml.rels",
        relations([
          ...names.map((_, at) => ["worksheet", `${at}.xml`]),
          ["styles", "styles.xml"],
          ["sharedStrings", "texts.xml"],
        ]),
      ],
      [
        "xl/workbook.xml",
        `<workbook ${main} xmlns:r="${office}"><workbookPr ${properties}/><sheets>${names.map((name, at) => `<sheet name="${name}" sheetId="${at + 1}" r:id="r${at}"/>`).join("")}</sheets></workbook>`,
      ],
      [
        "xl/styles.xml",
        `<styleSheet ${main}><numFmts>${codes.join("")}</numFmts><cellXfs>${styles.join("")}</cellXfs></styleSheet>`,
      ],
      ["xl/texts.xml", `<sst ${main}>${texts.map((text) => `<si><t>${text}</t></si>`).join("")}</sst>`],
      ...parts,
    ].map(([name, xml]) => [name!, respell(xml!)]),
  );
}

export function zip(parts: string[][]): Buffer {
  const words = (...values: number[]) => Buffer.from(Uint32Array.from(values).buffer);
  const halves = (...values: number[]) => Buffer.from(Uint16Array.from(values).buffer);
  let [body, directory] = [Buffer.alloc(0), Buffer.alloc(0)];
  for (const [name = "", text = ""] of parts) {
    const packed = deflateRawSync(text, { level: 1 });
    const sizes = words(crc32(text), packed.length, Buffer.byteLength(text));
    const entry = Buffer.concat([halves(20, 0, 8, 0, 33), sizes, halves(name.length, 0)]);
    const place = Buffer.concat([halves(0, 0, 0), words(0, body.length), Buffer.from(name)]);
    directory = Buffer.concat([directory, words(0x02014b50), halves(20), entry, place]);
    body = Buffer.concat([body, words(0x04034b50), entry, Buffer.from(name), packed]);
  }
  const counts = halves(0, 0, parts.length, parts.length);
  return Buffer.concat([
    body,
    directory,
    words(0x06054b50),
    counts,
    words(directory.length, body.length),
    halves(0),
  ]);
}
