// Where Texera's aggregate and join differ from SQL's.
import * as v from "valibot";
import { Concat } from "../../tables/relational/concat.ts";
import { Sum } from "../../tables/relational/sum.ts";

const flag = (text: string, usual = false) => v.optional(v.pipe(v.boolean(), v.description(text)), usual);

export const nullsMatch = flag("Whether a null key matches a null key.");
export const rightKeys = flag("Whether the right side's key columns are kept.", true);
export const fillNulls = flag("Whether sum takes a null as 0, and concat as empty text.");
export const whenEmpty = v.optional(
  v.pipe(v.picklist(["row", "nothing"]), v.description('What no rows give when there is no "by".')),
  "row",
);

/** The functions that `fillNulls` replaces. `concat` starts at the first value that is not empty. */
export const FILLING_NULLS = {
  sum: () => new Sum("sum", 0),
  concat: () => new Concat((known, text) => (known ? `${known},${text ?? ""}` : (text ?? ""))),
};
