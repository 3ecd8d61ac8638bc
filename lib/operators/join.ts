import * as v from "valibot";
import { columnNames, listed } from "../tables/relational/column-names.ts";
import { HashJoin } from "../tables/relational/hash-join.ts";
import type { JoinKeys } from "../tables/relational/join-index.ts";
import { defineOperator } from "./define-operator.ts";
import { columnName } from "./properties.ts";
import { nullsMatch, rightKeys } from "./texera/relational-rules.ts";
import { named } from "../validation/schemas.ts";
import { isRecord } from "../validation/is-record.ts";

type On = string | readonly string[] | Readonly<Record<string, string>> | undefined;

export const join = defineOperator({
  type: "join",
  description: "Pairs the rows of two inputs whose keys are equal, in left order and then right order.",
  ports: { left: "one", right: "dependee" },
  properties: {
    on: v.optional(
      v.pipe(
        v.union(
          [...columnNames.options, named(columnName)],
          "Expected a column name, a list of them, or an object from left name to right name",
        ),
        v.description("The key: a name, a list of names, or left name to right name."),
      ),
    ),
    how: v.optional(
      v.pipe(
        v.picklist(["inner", "left", "right", "full", "cross"]),
        v.description("Whose unmatched rows are kept. A cross join pairs all rows."),
      ),
      "inner",
    ),
    nullsMatch,
    rightKeys,
    suffix: v.optional(
      v.pipe(
        v.string(),
        v.minLength(1),
        v.description("Added to a right column's name when the left has that name too."),
      ),
      "_right",
    ),
  },
  check({ on, how }) {
    if (how === "cross") return on === undefined ? [] : ['A cross join pairs all rows, so it takes no "on"'];
    return keysOf(on).left.length > 0
      ? []
      : ['"on" must name at least one key column, unless "how" is "cross"'];
  },
  setUp: ({ on }) => keysOf(on),
  open(properties, { tables }, keys) {
    const hashJoin = new HashJoin(tables.get("right")!, keys, properties);
    return { batch: (batch) => hashJoin.probe(batch), finish: () => hashJoin.finish() };
  },
});

function keysOf(on: On = []): JoinKeys {
  if (isRecord(on)) return { left: Object.keys(on), right: Object.values(on) };
  return { left: listed(on), right: listed(on) };
}
