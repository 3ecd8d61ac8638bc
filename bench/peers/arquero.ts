import { table } from "arquero";
import type { Revenue, Sales } from "../tables/sales.ts";

/** Table expressions, which Arquero compiles, and not escaped functions, which it cannot. */
export function arqueroQuery(sales: Sales): (least: number) => Revenue[] {
  const rows = table({ ...sales });
  return (least) =>
    rows
      .params({ least })
      .filter("(d, $) => d.quantity > $.least")
      .derive({ amount: "d => d.quantity * d.price" })
      .groupby("shop")
      .rollup({ revenue: "d => op.sum(d.amount)" })
      .objects() as Revenue[];
}
