import type { Draft } from "./draft.ts";
import type { Step } from "./translation.ts";

/** Where objects may travel in binary columns, gives every UDF the run's key, by which they know their own pickles. */
export function shareKey(draft: Draft): void {
  const udfs = [...draft.operators].filter(([, { type }]) => type === "udf");
  if (udfs.length === 0 || ![...draft.operators.values()].some(makesBinary)) return;
  const key = draft.addStep("udf-key", { type: "random" });
  for (const [id] of udfs) draft.addTables(id, { key });
}

function makesBinary({ type, columns }: Step): boolean {
  return (
    (type === "udf" || type === "cast") &&
    Object.values(columns ?? {})
      .flat()
      .includes("binary")
  );
}
