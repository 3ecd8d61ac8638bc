import { DuckDBInstance } from "@duckdb/node-api";
import type { Revenue, Sales } from "../tables/sales.ts";

export const revenueQuery = (table: string): string =>
  `select shop, sum(quantity * price)::double as revenue from ${table} where quantity > $i group by shop`;

/** A prepared statement on a table in memory. DuckDB uses every core, unless `settings` say otherwise. */
export async function duckDbQuery(
  sales: Sales,
  settings: Record<string, string> = {},
): Promise<(least: number) => Promise<Revenue[]>> {
  const instance = await DuckDBInstance.create(":memory:", {
    autoinstall_known_extensions: "false",
    ...settings,
  });
  const connection = await instance.connect();
  await connection.run("create table sales (shop varchar, quantity integer, price integer)");
  const appender = await connection.createAppender("sales");
  sales.shop.forEach((shop, row) => {
    appender.appendVarchar(shop);
    appender.appendInteger(sales.quantity[row]!);
    appender.appendInteger(sales.price[row]!);
    appender.endRow();
  });
  appender.closeSync();

  const statement = await connection.prepare(revenueQuery("sales"));
  return async (least) => {
    statement.bindInteger(1, least);
    const rows = (await statement.runAndReadAll()).getRowsJS();
    return rows.map(([shop, revenue]) => ({ shop, revenue }) as Revenue);
  };
}
