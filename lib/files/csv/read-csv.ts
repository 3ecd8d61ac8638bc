// Reads CSV and TSV in two passes: one to give each column a type that fits all its rows, one to build batches.
import type { RecordBatch } from "apache-arrow";
import type { ByteSource } from "../byte-source.ts";
import type { Warn } from "../codec.ts";
import type { ReadOptions } from "../file-properties.ts";
import { nameColumns } from "../name-columns.ts";
import { BatchBuilder } from "../text/batch-builder.ts";
import { checkDeclaredNames, ColumnProfile } from "../text/column-profile.ts";
import { decodeText, detectEncoding } from "../text/decode-text.ts";
import { CsvRows } from "./csv-rows.ts";
import { detectLayout, type Layout } from "./detect-layout.ts";

const sampleSize = 2 ** 17;

export async function* readCsv(
  source: ByteSource,
  options: ReadOptions,
  warn: Warn,
): AsyncGenerator<RecordBatch> {
  const encoding = options.encoding ?? (await detectEncoding(source, warn));
  const text = () => decodeText(source, encoding);
  let sample = "";
  for await (const chunk of text()) {
    sample += chunk;
    if (sample.length >= sampleSize && /[\r\n]./.test(chunk)) break;
  }
  const layout = detectLayout(sample, sample.length < sampleSize, options, warn);

  const builder = await inferColumns(text(), layout, options, warn);
  const rows = new CsvRows(layout, options, ({ fields, size }) => builder.add(fields, size));
  for await (const chunk of text()) {
    rows.feed(chunk, false);
    yield* builder.take();
  }
  rows.feed("", true);
  yield* builder.finish();
}

async function inferColumns(
  text: AsyncIterable<string>,
  layout: Layout,
  options: ReadOptions,
  warn: Warn,
): Promise<BatchBuilder<string>> {
  const createProfiles = () =>
    nameColumns(rows.header, () => {}, options.unnamed).map((name) => new ColumnProfile(name, options));
  let profiles: ColumnProfile[] | undefined;
  let reach = 0;
  const rows: CsvRows = new CsvRows(layout, options, ({ fields, line }) => {
    profiles ??= createProfiles();
    for (let at = 0; at < profiles.length; at++) {
      const field = fields[at] ?? null;
      if (field !== null) profiles[at]!.observe(field, line);
      if (field && at >= reach) reach = at + 1;
    }
  });
  for await (const chunk of text) rows.feed(chunk, false);
  rows.feed("", true);
  rows.report(warn);

  // A delimiter at the end of every line makes no column.
  const { header } = rows;
  const width = Math.max(reach, header.findLastIndex((name) => name) + 1);
  const columns = (profiles ?? createProfiles()).slice(0, options.header === false ? undefined : width || 1);
  const names = columns.map(({ name }) => name);
  if (names.length === 0) warn("it is empty, so it has no columns.");
  if (options.header !== false) nameColumns(header.slice(0, names.length), warn, options.unnamed);
  if (
    options.header === undefined &&
    names.length > 0 &&
    names.every((name) => /^-?[\d.,]+(_\d+)?$/.test(name))
  ) {
    warn(
      'its first row is taken as the header, but holds only numbers. If it is data, set "header" to false.',
    );
  }
  checkDeclaredNames(options, names);
  const evidence = {
    proven: new Set(columns.map(({ provenMark }) => provenMark)),
    delimiter: layout.delimiter,
  };
  return new BatchBuilder(
    names,
    columns.map((column) => column.settle(evidence, warn)),
  );
}
