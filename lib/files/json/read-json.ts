// Reads JSON and JSON Lines in two passes: one to find every column and its type, one to build batches.
import type { RecordBatch } from "apache-arrow";
import type { ByteSource } from "../byte-source.ts";
import type { Warn } from "../codec.ts";
import { excerpt, LineError } from "../file-error.ts";
import type { ReadOptions } from "../file-properties.ts";
import { BatchBuilder } from "../text/batch-builder.ts";
import type { Reading } from "../text/candidate.ts";
import { checkDeclaredNames, ColumnProfile } from "../text/column-profile.ts";
import { decodeText, detectEncoding } from "../text/decode-text.ts";
import type { Json } from "./json-parser.ts";
import { JsonRows } from "./json-rows.ts";
import { JsonShape, maxFields, textOf } from "./json-shape.ts";

export async function* readJson(
  source: ByteSource,
  options: ReadOptions,
  warn: Warn,
): AsyncGenerator<RecordBatch> {
  const encoding = options.encoding ?? (await detectEncoding(source, warn));
  const columns = await inferColumns(decodeText(source, encoding), options, warn);
  const names = [...columns.keys()];
  const builder = new BatchBuilder(names, [...columns.values()]);
  const rows = new JsonRows(options, (row, _, size) => {
    const fields = fieldsOf(row, options);
    builder.add(
      names.map((name) => fields.get(name)),
      size,
    );
  });
  for await (const chunk of decodeText(source, encoding)) {
    rows.feed(chunk, false);
    yield* builder.take();
  }
  rows.feed("", true);
  yield* builder.finish();
}

async function inferColumns(
  text: AsyncIterable<string>,
  options: ReadOptions,
  warn: Warn,
): Promise<Map<string, Reading<Json>>> {
  const { types = {} } = options;
  const columns = new Map<string, JsonShape | ColumnProfile>();
  let first: Json | undefined;
  let count = 0;
  const rows = new JsonRows(options, (row, line) => {
    count++;
    first ??= row;
    if (row !== null && row instanceof Map !== first instanceof Map) {
      throw new LineError(line, "the list mixes objects with other values, so it is not a table.");
    }
    for (const [name, value] of fieldsOf(row, options)) {
      let column = columns.get(name);
      if (!column) {
        if (columns.size === maxFields)
          throw new LineError(line, `the rows have more than ${maxFields} different keys.`);
        const declared = Object.hasOwn(types, name) && types[name] !== "json";
        column = declared ? new ColumnProfile(name, { ...options, decimal: "." }) : new JsonShape();
        columns.set(name, column);
      }
      if (column instanceof JsonShape) column.observe(value, line);
      else if (value !== null) column.observe(textOf(value), line);
    }
  });
  for await (const chunk of text) rows.feed(chunk, false);
  rows.feed("", true);

  if (!rows.listed && options.format === "json") {
    if (count === 0) throw new Error("it is empty. A table without rows is written [].");
    const holdsRows = ([, value]: [string, Json]) => Array.isArray(value) && value[0] instanceof Map;
    const [key] = (count === 1 && first instanceof Map && [...first].find(holdsRows)) || [];
    if (key !== undefined)
      warn(`it is one object, so it is one row. For the rows in it, set "field" to ${excerpt(key)}.`);
  }
  checkDeclaredNames(options, [...columns.keys()]);
  return new Map(Array.from(columns, ([name, column]) => [name, settle(name, column, warn)]));
}

function settle(name: string, column: JsonShape | ColumnProfile, warn: Warn): Reading<Json> {
  if (column instanceof JsonShape) return column.settle(name, warn);
  const { type, parse } = column.settle({ proven: new Set() }, warn);
  return { type, parse: (value) => parse(textOf(value)) };
}

/** In a list of values that are not objects, each is a row with the one column `value`. */
function fieldsOf(row: Json, { nulls }: ReadOptions): Map<string, Json> {
  const fields = row instanceof Map ? row : new Map(row === null ? [] : [["value", row]]);
  if (nulls) for (const [name, value] of fields) if (nulls.includes(value as string)) fields.set(name, null);
  return fields;
}
