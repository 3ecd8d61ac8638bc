export type { S3Options } from "./files/s3-options.ts";
export { icebergStore } from "./iceberg-store.ts";
export { listTables, type TableListing } from "./list-tables.ts";
export type { IcebergOptions, Resumption } from "./options.ts";
