// The import as it was when stores had format 1. Such a store knows its workflow only in that form.
import type { Draft } from "./draft.ts";
import type { Translation } from "./translation.ts";
import { translationOf } from "./translations.ts";

const TYPES = new Set([
  ..."TextInput CSVFileScan JSONLFileScan Filter Projection Limit Distinct Union Sort Aggregate".split(" "),
  ..."HashJoin TypeCasting If PythonUDFV2 PythonUDFSourceV2 LoopStart LoopEnd".split(" "),
]);

export function firstTranslationOf(type: string): Translation | undefined {
  return TYPES.has(type) ? translationOf(type) : undefined;
}

/** Takes back the options that were added since. */
export function toFirstEdition({ operators }: Draft): void {
  for (const [id, step] of operators) {
    const { dates: _dates, nulls: _nulls, ...rest } = step;
    if (step.type === "read") operators.set(id, rest);
    else if (step.type === "join") operators.set(id, { ...step, suffix: "#@1" });
  }
}
