// Iceberg v2's two kinds of Avro file, with the required fields and the ids that its specification gives them.
import { randomBytes } from "node:crypto";
import avro from "avsc";
import { type DataFile, totalOf } from "./stored-table.ts";
import { uriOf } from "./uri-of.ts";

const field = (id: number, name: string, type: unknown): object => ({ name, type, "field-id": id });
const optional = (id: number, name: string, type: string): object => ({
  ...field(id, name, ["null", type]),
  default: null,
});
const record = (name: string, fields: readonly object[]): object => ({ type: "record", name, fields });

const encodeEntries = containerOf(
  record("manifest_entry", [
    field(0, "status", "int"),
    optional(1, "snapshot_id", "long"),
    optional(3, "sequence_number", "long"),
    optional(4, "file_sequence_number", "long"),
    field(
      2,
      "data_file",
      record("r2", [
        field(134, "content", "int"),
        field(100, "file_path", "string"),
        field(101, "file_format", "string"),
        field(102, "partition", record("r102", [])),
        field(103, "record_count", "long"),
        field(104, "file_size_in_bytes", "long"),
      ]),
    ),
  ]),
);

const encodeManifests = containerOf(
  record("manifest_file", [
    field(500, "manifest_path", "string"),
    field(501, "manifest_length", "long"),
    field(502, "partition_spec_id", "int"),
    field(517, "content", "int"),
    field(515, "sequence_number", "long"),
    field(516, "min_sequence_number", "long"),
    field(503, "added_snapshot_id", "long"),
    field(504, "added_files_count", "int"),
    field(505, "existing_files_count", "int"),
    field(506, "deleted_files_count", "int"),
    field(512, "added_rows_count", "long"),
    field(513, "existing_rows_count", "long"),
    field(514, "deleted_rows_count", "long"),
  ]),
);

const DATA = 0;
const ADDED = 1;

/** A version is its snapshot's id and its sequence number too. */
export function encodeManifest(
  location: string,
  files: readonly DataFile[],
  schema: object,
  version: number,
): Uint8Array {
  const entries = files.map(({ path, rows, bytes }) => ({
    status: ADDED,
    snapshot_id: version,
    sequence_number: version,
    file_sequence_number: version,
    data_file: {
      content: DATA,
      file_path: uriOf(location, path),
      file_format: "PARQUET",
      partition: {},
      record_count: rows,
      file_size_in_bytes: bytes,
    },
  }));
  return encodeEntries(entries, {
    schema: JSON.stringify(schema),
    "schema-id": "0",
    "partition-spec": "[]",
    "partition-spec-id": "0",
    content: "data",
  });
}

export function encodeManifestList(
  manifest: { readonly uri: string; readonly bytes: number },
  files: readonly DataFile[],
  version: number,
): Uint8Array {
  const entry = {
    manifest_path: manifest.uri,
    manifest_length: manifest.bytes,
    partition_spec_id: 0,
    content: DATA,
    sequence_number: version,
    min_sequence_number: version,
    added_snapshot_id: version,
    added_files_count: files.length,
    existing_files_count: 0,
    deleted_files_count: 0,
    added_rows_count: totalOf(files, "rows"),
    existing_rows_count: 0,
    deleted_rows_count: 0,
  };
  const numbers = { "snapshot-id": String(version), "sequence-number": String(version) };
  return encodeManifests(files.length > 0 ? [entry] : [], numbers);
}

/** avsc's own container writer either drops `field-id` or compiles the schema anew for every file. */
function containerOf(
  schema: object,
): (rows: readonly object[], metadata: Record<string, string>) => Uint8Array {
  const [row, long, header] = [schema, "long", { type: "map", values: "string" }].map((each) =>
    avro.Type.forSchema(each as avro.Schema),
  ) as [avro.Type, avro.Type, avro.Type];
  const common = { "avro.schema": JSON.stringify(schema), "avro.codec": "null", "format-version": "2" };
  return (rows, metadata) => {
    const marker = randomBytes(16);
    const body = Buffer.concat(rows.map((each) => row.toBuffer(each)));
    const block =
      rows.length > 0 ? [long.toBuffer(rows.length), long.toBuffer(body.length), body, marker] : [];
    return Buffer.concat([
      Buffer.from("Obj\u0001"),
      header.toBuffer({ ...common, ...metadata }),
      marker,
      ...block,
    ]);
  };
}
