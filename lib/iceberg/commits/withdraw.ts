// An owner that finds itself replaced may have gone on writing for a moment. This undoes that.
import { eachOf } from "../each-of.ts";
import type { Files } from "../files/files.ts";
import { commitPath, metadataPaths } from "../layout.ts";
import { type Commit, pathsOf } from "./commit.ts";
import { lastCommit } from "./last-commit.ts";

/** Against an owner who commits faster than this looks, it gives up: that one's next commits mend as much. */
const ROUNDS = 8;

/** `own` is the late owner's last commit file, which may or may not have counted. `written` are its data files. */
export async function withdraw(
  files: Files,
  own: Commit | undefined,
  written: Iterable<string>,
): Promise<void> {
  let { commit: last } = await lastCommit(files);
  if (!last || (own && last.number <= own.number)) return;
  // No later commit can need a file that this one does not, since names are never used again.
  const needed = new Set(pathsOf(last));
  const leftovers = [...written];
  if (own) leftovers.push(commitPath(own.number));
  for (const { name, version } of own?.tables.filter((table) => table.version === own.number) ?? []) {
    const { hint, ...others } = metadataPaths(name, version, own?.owner);
    leftovers.push(...Object.values(others));
    if ((await hintedVersion(files, hint)) === version) leftovers.push(hint);
  }
  await eachOf(
    leftovers.filter((path) => !needed.has(path)),
    (path) => files.remove(path),
  );

  // Hints are the only files that are replaced, so they may have been set back or removed.
  for (let round = 0, mended = 0; last && last.number > mended && round < ROUNDS; round++) {
    await eachOf(last.tables, async ({ name, version }) => {
      const { hint, metadata } = metadataPaths(name, version);
      if ((await hintedVersion(files, hint)) >= version || !(await files.read(metadata))) return;
      await files.write(hint, Buffer.from(String(version)));
    });
    mended = last.number;
    last = (await lastCommit(files)).commit;
  }
}

async function hintedVersion(files: Files, hint: string): Promise<number> {
  return Number(new TextDecoder().decode(await files.read(hint))) || 0;
}
