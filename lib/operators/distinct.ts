import { firstRows, KeyIds } from "../tables/key-ids.ts";
import { columnNamed } from "../tables/missing-column.ts";
import { fieldNames } from "../tables/column-types.ts";
import { take } from "../tables/take.ts";
import { defineOperator } from "./define-operator.ts";

export const distinct = defineOperator({
  type: "distinct",
  description: "Keeps the first of each set of equal rows.",
  pure: true,
  open(_, context) {
    const seen = new KeyIds();
    let names: string[] | undefined;
    return {
      batch(batch) {
        if (batch.numRows === 0) return batch;
        names ??= fieldNames(batch.schema.fields);
        const added = batch.schema.fields.find(({ name }) => !names!.includes(name));
        if (added)
          throw new Error(
            `Column ${JSON.stringify(added.name)} is new: earlier rows have ${JSON.stringify(names)}`,
          );
        const known = seen.size;
        const ids = seen.add(
          names.map((name) => columnNamed(batch, name)),
          batch.numRows,
        );
        seen.warnOfTwins(names, context);
        return take(batch, firstRows(ids, known, seen.size));
      },
    };
  },
});
