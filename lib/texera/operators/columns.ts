import * as v from "valibot";
import type { TypeName } from "../../tables/casting/type-names.ts";
import { repeatedNames } from "../../tables/relational/column-names.ts";
import { blankOr, ExportError, listOf, name, oneOf, TYPES } from "../fields.ts";
import { type Step, translation } from "../translation.ts";

export const projection = translation(
  {
    isDrop: blankOr(v.boolean(), false),
    attributes: listOf(v.object({ originalAttribute: name, alias: blankOr(v.string(), "") })),
  },
  ({ isDrop, attributes }, { input }) => {
    if (attributes.length === 0) throw new ExportError('"attributes" is empty');
    const sources = attributes.map(({ originalAttribute }) => originalAttribute);
    if (isDrop) return [{ type: "select", input: input(), columns: [...new Set(sources)], drop: true }];
    const names = attributes.map(({ originalAttribute, alias }) =>
      alias.trim() ? alias : originalAttribute,
    );
    refuseRepeats(names);
    if (names.every((each, c) => each === sources[c]))
      return [{ type: "select", input: input(), columns: names }];
    const columns = Object.fromEntries(names.map((each, c) => [each, sources[c]]));
    return [{ type: "select", input: input(), columns }, inOrder(names, Object.keys(columns))];
  },
);

export const typeCasting = translation(
  { typeCastingUnits: listOf(v.object({ attribute: name, resultType: oneOf(TYPES) })) },
  ({ typeCastingUnits }, { input }) => {
    const columns = Object.fromEntries(typeCastingUnits.map((unit) => [unit.attribute, unit.resultType]));
    return [{ ...castTo(columns), input: input() }];
  },
);

/** Texera reads 03/04/2026 month first. */
export function castTo(columns: Readonly<Record<string, TypeName>>): Step {
  return { type: "cast", columns, ...(Object.values(columns).includes("timestamp") && { dates: "mdy" }) };
}

export function refuseRepeats(names: readonly string[]): void {
  const [problem] = repeatedNames(names);
  if (problem) throw new ExportError(problem);
}

/** An object puts keys such as "2026" first, wherever they were written. */
export function inOrder(wanted: readonly string[], actual: readonly string[]): Step | false {
  return wanted.some((each, c) => each !== actual[c]) && { type: "select", columns: wanted };
}
