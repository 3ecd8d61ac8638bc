// The properties of `read` and `write`.
import * as v from "valibot";
import { typeNames } from "../tables/casting/type-names.ts";
import type { PropertiesOf } from "../validation/schemas.ts";
import { count, named } from "../validation/schemas.ts";
import { formatNames, formatOf, formats, type FormatName } from "./formats.ts";
import { parsePath } from "./parse-path.ts";

function option<T>(schema: v.GenericSchema<T>, description: string): v.GenericSchema<T | undefined> {
  return v.optional(v.pipe(schema, v.description(description)));
}

const typeName: v.GenericSchema<string> = v.picklist(typeNames);

const path: v.GenericSchema<string> = v.pipe(
  v.string(),
  v.nonEmpty("Expected a path but received empty text"),
  v.description("The file, relative to the workflow. In a loop, {name} stands for that variable."),
);
const aboutFormat = "By default the extension tells.";
const delimiter = v.pipe(
  v.string(),
  v.regex(/^[^"\r\n]$/, "Expected one character, other than a quote or a line break"),
);
const decimal = v.picklist([".", ","]);

export const readProperties = {
  path,
  format: option(v.picklist(formatNames), aboutFormat),
  encoding: option(v.string(), "Such as windows-1252; UTF-8 by default. A byte order mark overrules it."),
  delimiter: option(delimiter, "The character between fields. Detected by default."),
  header: option(v.boolean(), "Whether the first row names the columns. True by default."),
  unnamed: option(v.string(), "What precedes an unnamed column's number: column by default."),
  skip: option(count, "How many lines stand above the table. Detected by default."),
  decimal: option(decimal, "The decimal mark; the other one may group thousands. Detected by default."),
  dates: option(
    v.picklist(["dmy", "mdy"]),
    "Reads 03/04/2026 day first or month first. Detected by default.",
  ),
  nulls: option<readonly string[]>(v.array(v.string()), "Texts that stand for a missing value, such as NA."),
  types: option(named(typeName), "Column name to type, in place of the inferred one."),
  quotes: option(v.boolean(), "Whether double quotes enclose fields. True by default."),
  escape: option(v.picklist(['"', "\\"]), "What stands before a quote within quotes. Detected by default."),
  trim: option(v.boolean(), "Whether spaces around an unquoted field are dropped. True by default."),
  escapeFormulas: option(v.boolean(), "Takes off the apostrophe that guards a formula. True by default."),
  blankRows: option(v.picklist(["skip", "keep"]), "Whether a row without values is a row of nulls."),
  field: option(v.string(), "The field that holds the rows, when a JSON file is one object."),
  orient: option(
    v.picklist(["records", "columns", "index", "split", "table", "values"]),
    "How pandas laid out the JSON file. Detected by default.",
  ),
  sheet: option(
    v.union([v.string(), v.pipe(count, v.minValue(1))]),
    "A name, or a number from 1. By default the first visible sheet with cells.",
  ),
  fileColumn: option(v.pipe(v.string(), v.nonEmpty()), "Adds a column of this name, with each row's path."),
};

export const writeProperties = {
  path,
  format: option<FormatName>(v.picklist(formatNames), aboutFormat),
  repeat: option(
    v.picklist(["replace", "append"]),
    "Lets several iterations write one path: the last one's rows stay, or all in their order.",
  ),
  keepOnFailure: option(v.boolean(), "Whether a finished file stays when the run fails later."),
  delimiter: option(delimiter, "The character between fields. A comma in CSV, a tab in TSV."),
  header: option(v.boolean(), "Whether the first row names the columns. True by default."),
  decimal: option(decimal, "The decimal mark. A point by default."),
  bom: option(v.boolean(), "Adds the byte order mark by which Excel knows UTF-8."),
  escapeFormulas: option(
    v.boolean(),
    "Puts an apostrophe before text that a spreadsheet would run. True by default.",
  ),
};

type Options<Properties> = Partial<Omit<Properties, "path">>;
export type ReadOptions = Options<PropertiesOf<typeof readProperties>>;
export type WriteOptions = Options<PropertiesOf<typeof writeProperties>>;

/** What is wrong with the path, or with the options for its format, as far as it shows before a run. */
export function checkFile(
  properties: { path: string; format?: FormatName | undefined },
  verb: "read" | "write" = "read",
): string[] {
  try {
    const last = parsePath(properties.path).at(-1);
    const extensionIsKnown =
      typeof last === "string" && (last === properties.path || last.replace(/\.gz$/i, "").includes("."));
    if (!properties.format && !extensionIsKnown) return [];
    const name = formatOf(properties.path, properties.format);
    // Macros would have to come with it, or Excel refuses the name.
    if (verb === "write" && /\.xlsm$/i.test(properties.path)) return ["A workbook is written as .xlsx."];
    const known = ["path", "format", "keepOnFailure", "repeat", "fileColumn", ...formats[name].options];
    return Object.entries(properties)
      .filter(([key, value]) => value !== undefined && !known.includes(key) && isOption(key))
      .map(([key]) => `"${key}" does not apply to the ${name} format.`);
  } catch (error) {
    return [(error as Error).message];
  }
}

function isOption(key: string): boolean {
  return Object.hasOwn(readProperties, key) || Object.hasOwn(writeProperties, key);
}
