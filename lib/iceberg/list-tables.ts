import { WorkflowError } from "../validation/workflow-error.ts";
import { lastCommit } from "./commits/last-commit.ts";
import { openFiles } from "./files/open-files.ts";
import { metadataPaths, tableFolder } from "./layout.ts";
import type { IcebergOptions } from "./options.ts";
import { totalOf } from "./table/stored-table.ts";

export interface TableListing {
  /** Whether the run has completed. */
  readonly finished: boolean;
  readonly tables: readonly {
    /** The document: such as `result:<operator>`, `input-state:<Loop Start>` or `inputs`. */
    readonly name: string;
    readonly rows: number;
    readonly bytes: number;
    /** The table's folder, which stays the same. */
    readonly location: string;
    /** The metadata file of this version. */
    readonly metadata: string;
  }[];
}

/** The tables of a store's last commit. It only reads, so it is safe while a run goes on. */
export async function listTables(
  location: string | URL,
  options: Pick<IcebergOptions, "s3"> = {},
): Promise<TableListing> {
  const files = await openFiles(location, options.s3);
  const { commit, damage } = await lastCommit(files);
  if (!commit) throw damage ?? new WorkflowError([{ message: `there is no store at "${files.location}"` }]);
  const tables = commit.tables.map(({ name, version, files: data }) => ({
    name,
    rows: totalOf(data, "rows"),
    bytes: totalOf(data, "bytes"),
    location: `${files.location}/${tableFolder(name)}`,
    metadata: `${files.location}/${metadataPaths(name, version).metadata}`,
  }));
  return { finished: commit.progress?.finished ?? false, tables };
}
