import * as v from "valibot";
import { WorkflowError } from "../../validation/workflow-error.ts";
import { damageError } from "../damage-error.ts";
import { lacksChecksum } from "../earlier-formats/commit-file.ts";
import type { Files } from "../files/files.ts";
import { commitNumberOf, commitPath, COMMITS, FORMAT, isOwnPath, TABLES } from "../layout.ts";
import { checksumOf, type Commit, commit } from "./commit.ts";

export interface LastCommit {
  /** 0 where there is no store yet. */
  readonly number: number;
  readonly commit?: Commit;
  /** Why it cannot be read. */
  readonly damage?: Error;
}

export async function lastCommitNumber(files: Files): Promise<number> {
  const paths = [...(await files.list(COMMITS)).keys()];
  return paths.reduce((last, path) => Math.max(last, commitNumberOf(path) ?? 0), 0);
}

/** Safe while a run commits. Refuses a newer format. */
export async function lastCommit(files: Files): Promise<LastCommit> {
  for (let tried = 0; ;) {
    const number = await lastCommitNumber(files);
    if (number === 0) {
      // A first commit comes before any table, so these are not a crash's leftovers: they may be the only copy.
      if (![...(await files.list(TABLES)).keys()].some(isOwnPath)) return { number };
      if ((await lastCommitNumber(files)) > 0) continue;
      const fault = `it has tables, but its last commit is missing from ${COMMITS}/`;
      return { number, damage: damageError(files.location, [fault]) };
    }
    const bytes = await files.read(commitPath(number));
    if (bytes || number === tried) return parse(files.location, number, bytes);
    tried = number;
  }
}

function parse(location: string, number: number, bytes: Uint8Array | undefined): LastCommit {
  const damaged = (fault: string): LastCommit => ({
    number,
    damage: damageError(location, [`${commitPath(number)}, its last commit, ${fault}`]),
  });
  let json: { format?: unknown; sha256?: unknown } | null;
  try {
    json = JSON.parse(new TextDecoder().decode(bytes)) as typeof json;
  } catch {
    return damaged("is not whole JSON");
  }
  if (typeof json?.format === "number" && json.format > FORMAT) {
    const formats = `has format ${json.format}, and this dalsegno reads up to ${FORMAT}`;
    throw new WorkflowError([{ message: `the store "${location}" ${formats}; use a newer dalsegno` }]);
  }
  const { success, output, issues } = v.safeParse(commit, json);
  if (!success) return damaged(`has a wrong ${JSON.stringify(v.getDotPath(issues[0]) ?? "form")}`);
  const { sha256, ...others } = json!;
  if (!lacksChecksum(output.format, sha256) && sha256 !== checksumOf(others))
    return damaged("has been changed: its checksum differs");
  if (output.number !== number) return damaged(`says that it is commit ${output.number}`);
  const foreign = output.tables.flatMap((table) => table.files).find(({ path }) => !isOwnPath(path));
  return foreign
    ? damaged(`names ${JSON.stringify(foreign.path)} as a data file`)
    : { number, commit: output };
}
