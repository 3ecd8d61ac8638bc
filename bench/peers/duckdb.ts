import { DuckDBInstance } from "@duckdb/node-api";
import type { Revenue, Sales } from "../tables/sales.ts";

/** A prepared statement on a table in memory. DuckDB uses every core, as it does by default. */
export async function duckDbQuery(sales: Sales): Promise<(least: number) => Promise<Revenue[]>> {
  const instance = await DuckDBInstance.create(":memory:", { autoinstall_known_extensions: "false" });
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

  const statement = await connection.prepare(
    "select shop, sum(quantity * price)::double as revenue from sales where quantity > $1 group by shop",
  );
  return async (least) => {
    statement.bindInteger(1, least);
    const rows = (await statement.runAndReadAll()).getRowsJS();
    return rows.map(([shop, revenue]) => ({ shop, revenue }) as Revenue);
  };
}
