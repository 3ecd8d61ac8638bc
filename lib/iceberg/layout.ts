// Where things lie in a store. docs/formats.md promises this to users: a change needs a new FORMAT.
import { createHash, randomUUID } from "node:crypto";

export const FORMAT = 3;

export const COMMITS = "commits";
export const OWNERS = "owners";
export const TABLES = "tables";
export const UNDO = "undo";

export function commitPath(number: number): string {
  return `${COMMITS}/commit-${String(number).padStart(12, "0")}.json`;
}

export function commitNumberOf(path: string): number | undefined {
  const digits = /^commits\/commit-(\d{12})\.json$/.exec(path)?.[1];
  return digits === undefined ? undefined : Number(digits);
}

export function ownerPath(owner: string): string {
  return `${OWNERS}/owner-${owner}.json`;
}

/** Names sort in the order in which one log made them. */
export function undoName(log: string, number: number): string {
  return `undo-${log}-${String(number).padStart(12, "0")}.json`;
}

/** Readable, yet safe and distinct for any operator id, also where file names ignore case. */
export function tableFolder(name: string): string {
  const words = name.replaceAll(/[^A-Za-z0-9_]+/g, "-").slice(0, 48);
  return `${TABLES}/${words}-${createHash("sha256").update(JSON.stringify(name)).digest("hex").slice(0, 12)}`;
}

export function newDataPath(table: string): string {
  return `${tableFolder(table)}/data/${randomUUID()}.parquet`;
}

/**
 * The files that make one version of a table known to Iceberg's readers. Those cache manifests by name, and a store
 * that is made anew counts from 1 again, so the names hold their publisher's id. In format 1 they have none.
 */
export function metadataPaths(
  table: string,
  version: number,
  publisher?: string,
): Record<MetadataKind, string> {
  const folder = `${tableFolder(table)}/metadata`;
  const name = publisher === undefined ? version : `${version}-${publisher}`;
  return {
    manifest: `${folder}/manifest-${name}.avro`,
    manifestList: `${folder}/snap-${name}.avro`,
    metadata: `${folder}/v${version}.metadata.json`,
    hint: `${folder}/version-hint.text`,
  };
}

type MetadataKind = "manifest" | "manifestList" | "metadata" | "hint";

const uuid = String.raw`[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}`;
const metadata = String.raw`(manifest|snap)-\d+(-${uuid})?\.avro|v\d+\.metadata\.json|version-hint\.text`;
const table = String.raw`inputs|listings|written|warnings|skipped|answers|ahead|(result|state|input-state|failures|kept)-[\w-]*`;
const ownNames = [
  String.raw`commits/commit-\d{12}\.json`,
  String.raw`owners/owner-${uuid}\.json`,
  String.raw`undo/(undo|placed)-${uuid}-\d{12}\.json`,
  String.raw`tables/(${table})-[\da-f]{12}/(data/${uuid}\.parquet|metadata/(${metadata}))`,
];
const own = new RegExp(String.raw`^(${ownNames.join("|")})(\.[\da-f]{12}\.tmp)?$`);

/** Whether a store can have written this file. No other is ever removed. */
export function isOwnPath(path: string): boolean {
  return own.test(path);
}
