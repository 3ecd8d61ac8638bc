// `cast`'s `every`. Texera has no dates or decimals, so an imported scan converts them wherever they turn up.
import { type Schema, Type } from "apache-arrow";
import type { TypeName } from "../../tables/casting/type-names.ts";

type Every = Readonly<Record<string, TypeName>>;

export function checkEvery(every: Every): string[] {
  return Object.keys(every)
    .filter((kind) => kind !== "date" && kind !== "decimal")
    .map((kind) => `"every" takes "date" and "decimal", not ${JSON.stringify(kind)}`);
}

export function targetsOfEvery({ date, decimal }: Every, { fields }: Schema): [string, TypeName][] {
  return fields.flatMap(({ name, typeId }) => {
    const target = typeId === Type.Date ? date : typeId === Type.Decimal ? decimal : undefined;
    return target ? [[name, target]] : [];
  });
}
