// Makes a table's data files an Iceberg table. Each version has one snapshot with one manifest of all the files,
// so the metadata never grows with the number of commits, and can always be made again from the description.
import { createHash } from "node:crypto";
import type { Files } from "../files/files.ts";
import { metadataPaths, tableFolder } from "../layout.ts";
import { encodeManifest, encodeManifestList } from "./manifests.ts";
import { decodeSchema, type StoredTable, totalOf } from "./stored-table.ts";
import { tableMapping } from "./table-mapping.ts";
import { uriOf } from "./uri-of.ts";

export interface Publication {
  /** Greater than any that this table has had. */
  readonly version: number;
  readonly publisher: string;
  readonly time: number;
  readonly durable: boolean;
}

export async function publishTable(
  files: Files,
  table: StoredTable,
  publication: Publication,
): Promise<void> {
  const { version, publisher, time, durable } = publication;
  const paths = metadataPaths(table.name, version, publisher);
  const location = uriOf(files.location, tableFolder(table.name));
  const { iceberg, lastFieldId } = tableMapping(decodeSchema(table), table.counted);
  const schema = { ...iceberg, "schema-id": 0 };
  const manifest = encodeManifest(files.location, table.files, schema, version);
  const list = encodeManifestList(
    { uri: uriOf(files.location, paths.manifest), bytes: manifest.length },
    table.files,
    version,
  );
  const snapshot = {
    "snapshot-id": version,
    "sequence-number": version,
    "timestamp-ms": time,
    "manifest-list": uriOf(files.location, paths.manifestList),
    "schema-id": 0,
    summary: {
      operation: "overwrite",
      "total-data-files": String(table.files.length),
      "total-records": String(totalOf(table.files, "rows")),
      "total-files-size": String(totalOf(table.files, "bytes")),
    },
  };
  const metadata = {
    "format-version": 2,
    // Field ids must keep their meaning within one table, so other columns make another table.
    "table-uuid": uuidOf([location, schema]),
    location,
    "last-sequence-number": version,
    "last-updated-ms": time,
    "last-column-id": lastFieldId,
    schemas: [schema],
    "current-schema-id": 0,
    "partition-specs": [{ "spec-id": 0, fields: [] }],
    "default-spec-id": 0,
    "last-partition-id": 999,
    "sort-orders": [{ "order-id": 0, fields: [] }],
    "default-sort-order-id": 0,
    properties: { "dalsegno.document": table.name },
    "current-snapshot-id": version,
    snapshots: [snapshot],
    "snapshot-log": [{ "snapshot-id": version, "timestamp-ms": time }],
    refs: { main: { "snapshot-id": version, type: "branch" } },
  };
  // In this order, since some readers take the newest metadata file and do not ask the hint.
  await files.write(paths.manifest, manifest, { durable });
  await files.write(paths.manifestList, list, { durable });
  await files.write(paths.metadata, Buffer.from(JSON.stringify(metadata)), { durable });
  await files.write(paths.hint, Buffer.from(String(version)), { durable });
}

/** A version 8 UUID, the kind that is made from a hash. */
function uuidOf(identity: unknown): string {
  const digits = createHash("sha256").update(JSON.stringify(identity)).digest("hex");
  return digits.replace(/^(.{8})(.{4}).(.{3}).(.{3})(.{12}).*/, "$1-$2-8$3-8$4-$5");
}
