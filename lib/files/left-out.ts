// The names that a folder or a pattern does not stand for.

/** What Spark, Hadoop and Excel leave beside the data. */
const MARKER = /^(_(SUCCESS|metadata|common_metadata|temporary|(started|committed)_.*)|~\$.*|.*_\$folder\$)$/;

/** Where one of these is, only its log says which of the files still count. */
export const LOGS: ReadonlyMap<string, string> = new Map([
  ["_delta_log", "a Delta Lake table"],
  ["_spark_metadata", "the output of a Spark stream"],
  [".hoodie", "a Hudi table"],
]);

export function isShown(name: string): boolean {
  return !name.startsWith(".") && !MARKER.test(name);
}

/** A name like this one that is read. */
export function shownName(name: string): string {
  if (isShown(name) && !LOGS.has(name)) return name;
  return isShown(`@${name}`) ? `@${name}` : `@${name}@`;
}
