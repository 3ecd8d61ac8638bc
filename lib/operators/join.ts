import type { Table } from "apache-arrow";
import * as v from "valibot";
import { columnNames, listed } from "../tables/relational/column-names.ts";
import { HashJoin } from "../tables/relational/hash-join.ts";
import { JoinIndex, type JoinKeys } from "../tables/relational/join-index.ts";
import { sameValue } from "../tables/same-value.ts";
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
        v.description("Added to a right name that clashes. {n} counts from 1."),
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
  // A side input is the same table in every iteration, so it is hashed once.
  setUp: () => new WeakMap<Table, { on: On; index: JoinIndex }>(),
  open(properties, context, indexes) {
    const right = context.tables.get("right")!;
    const keys = keysOf(properties.on);
    let known = indexes.get(right);
    if (!known || (known.on !== properties.on && !sameValue(known.on, properties.on)))
      indexes.set(right, (known = { on: properties.on, index: new JoinIndex(right, keys) }));
    const { index } = known;
    const hashJoin = new HashJoin(index, keys, properties);
    return {
      batch: (batch) => hashJoin.probe(batch),
      finish() {
        index.warnOfTwins(context);
        return hashJoin.finish();
      },
    };
  },
});

function keysOf(on: On = []): JoinKeys {
  if (isRecord(on)) return { left: Object.keys(on), right: Object.values(on) };
  return { left: listed(on), right: listed(on) };
}
