// What a workbook's sheets share: its calendar, its number formats and its texts.
import type { ByteSource } from "../byte-source.ts";
import { Archive, type Attributes, damaged, localName } from "./archive.ts";
import { CellText } from "./cell-text.ts";

export interface Workbook {
  readonly archive: Archive;
  readonly sheets: readonly Sheet[];
  readonly from1904: boolean;
  /** By the number of a cell's style. */
  readonly formats: readonly (string | undefined)[];
  readonly texts: readonly string[];
}

export interface Sheet {
  readonly name: string;
  readonly path: string;
  readonly isHidden: boolean;
}

interface Relation {
  readonly id: string | undefined;
  readonly kind: string | undefined;
  readonly path: string;
}

/** The texts are held in memory, each with some 40 bytes of its own. */
const MOST_TEXT = 2 ** 28;
const MOST_LISTED = 200_000;

export async function openWorkbook(source: ByteSource): Promise<Workbook> {
  const archive = await Archive.open(source);
  const main = (await relationsOf(archive, "")).find(({ kind }) => kind === "officeDocument")?.path;
  if (!main?.endsWith(".xml")) throw damaged("it has no workbook in XML");
  const relations = await relationsOf(archive, main);
  const pathOf = (wanted: string) => relations.find(({ kind }) => kind === wanted)?.path;
  const paths = new Map(relations.map(({ id, path }) => [id, path]));
  const elements = await elementsOf(archive, main, ["workbookPr", "sheet"]);
  const sheets = elements.flatMap(([name, attributes]) => {
    const id = Object.keys(attributes).find((key) => localName(key) === "id");
    const path = name === "sheet" && id && paths.get(attributes[id]);
    return path
      ? { name: attributes["name"] ?? "", path, isHidden: /hidden/i.test(attributes["state"] ?? "") }
      : [];
  });
  const from1904 = elements.some(([, { date1904 }]) => date1904 === "1" || date1904 === "true");
  const [styles, texts] = [pathOf("styles"), pathOf("sharedStrings")];
  return {
    archive,
    sheets,
    from1904,
    formats: styles ? await formatsOf(archive, styles) : [],
    texts: texts ? await textsOf(archive, texts) : [],
  };
}

async function elementsOf(
  archive: Archive,
  path: string,
  names: readonly string[],
): Promise<[string, Attributes][]> {
  const elements: [string, Attributes][] = [];
  await archive.parse(path, {
    open(name, attributes) {
      if (names.includes(name) && elements.push([name, attributes]) > MOST_LISTED)
        throw damaged(`${path} is too long`);
    },
  });
  return elements;
}

async function relationsOf(archive: Archive, part: string): Promise<Relation[]> {
  const elements = await elementsOf(archive, part.replace(/[^/]*$/, "_rels/$&.rels"), ["Relationship"]);
  return elements.map(([, { Id, Type, Target = "" }]) => ({
    id: Id,
    kind: Type?.split("/").at(-1),
    path: decodeURI(new URL(Target, `file:///${part}`).pathname.slice(1)),
  }));
}

async function formatsOf(archive: Archive, path: string): Promise<(string | undefined)[]> {
  const elements = await elementsOf(archive, path, ["numFmt", "cellStyleXfs", "cellXfs", "xf", "dxfs"]);
  const own = new Map<number, string | undefined>();
  const ids: number[] = [];
  let section = "";
  for (const [name, { numFmtId = "0", formatCode }] of elements) {
    if (name !== "numFmt" && name !== "xf") section = name;
    else if (name === "numFmt" && section !== "dxfs") own.set(Number(numFmtId), formatCode);
    else if (section === "cellXfs") ids.push(Number(numFmtId));
  }
  return ids.map((id) => own.get(id) ?? builtInFormat(id));
}

/** Only what kind of value it shows matters. From 27 on they are those of Excel in East Asia and Thailand. */
function builtInFormat(id: number): string | undefined {
  const within = (first: number, last: number): boolean => id >= first && id <= last;
  if (id === 22) return "yyyy-mm-dd hh:mm";
  if (id === 46) return "[h]:mm:ss";
  if (within(18, 21) || within(45, 47)) return "hh:mm:ss";
  return within(14, 17) || within(27, 36) || within(50, 58) || within(71, 81) ? "yyyy-mm-dd" : undefined;
}

async function textsOf(archive: Archive, path: string): Promise<string[]> {
  const texts: string[] = [];
  const cell = new CellText();
  let size = 0;
  await archive.parse(path, {
    open: (name) => cell.open(name),
    text: (text) => cell.add(text),
    close(name) {
      cell.close(name);
      if (name !== "si") return;
      size += 40 + texts[texts.push(cell.take()) - 1]!.length;
      if (size > MOST_TEXT)
        throw new Error("its distinct texts take over 256 MiB, which is the limit. Save the sheet as CSV.");
    },
  });
  return texts;
}
