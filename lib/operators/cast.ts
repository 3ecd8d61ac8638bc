import * as v from "valibot";
import { typeNames } from "../tables/casting/type-names.ts";
import { inColumn } from "../tables/column-error.ts";
import { columnNamed } from "../tables/missing-column.ts";
import { plainColumn } from "../tables/plain-column.ts";
import { withColumns } from "../tables/with-columns.ts";
import { defineOperator } from "./define-operator.ts";
import { checkEvery, targetsOfEvery } from "./texera/cast-every.ts";
import { named } from "../validation/schemas.ts";

const typeName = v.picklist(typeNames);

export const cast = defineOperator({
  type: "cast",
  description: "Converts columns to other types.",
  pure: true,
  properties: {
    columns: v.optional(v.pipe(named(typeName), v.description("Column name to its new type.")), {}),
    every: v.optional(
      v.pipe(named(typeName), v.description("Types for all other columns of a kind: { date, decimal }.")),
      {},
    ),
    dates: v.optional(
      v.pipe(v.picklist(["dmy", "mdy"]), v.description("Reads 03/04/2026 day first or month first.")),
    ),
  },
  check: ({ every }) => checkEvery(every),
  async open({ columns, every, dates }) {
    const { convertColumn } = await import("../tables/casting/convert-column.ts");
    return {
      batch(batch) {
        const targets = new Map([...targetsOfEvery(every, batch.schema), ...Object.entries(columns)]);
        const converted = Array.from(targets, ([name, target]) => {
          const column = plainColumn(columnNamed(batch, name));
          try {
            return convertColumn(column, target, dates);
          } catch (error) {
            throw inColumn(name, error);
          }
        });
        return withColumns(batch, [...targets.keys()], converted);
      },
    };
  },
});
