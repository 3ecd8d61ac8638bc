// The relational benchmark's data: whole numbers, so that every engine's sums are exact.
import { makeVector, Table, Utf8, vectorFromArray } from "apache-arrow";

export interface Sales {
  readonly shop: readonly string[];
  readonly quantity: Int32Array;
  readonly price: Int32Array;
}

export interface Revenue {
  readonly shop: string;
  readonly revenue: number;
}

export function makeSales(length: number): Sales {
  let seed = 1;
  const below = (limit: number): number => (seed = (seed * 16807) % 2147483647) % limit;
  const shops = Array.from({ length: 100 }, (_, index) => `shop ${index}`);
  return {
    shop: Array.from({ length }, () => shops[below(shops.length)]!),
    quantity: Int32Array.from({ length }, () => below(10)),
    price: Int32Array.from({ length }, () => below(1000)),
  };
}

/** The query, computed directly: each shop's revenue from its sales of more than `least` pieces. */
export function revenueOf({ shop, quantity, price }: Sales, least: number): Revenue[] {
  const totals = new Map<string, number>();
  shop.forEach((name, row) => {
    if (quantity[row]! > least) totals.set(name, (totals.get(name) ?? 0) + quantity[row]! * price[row]!);
  });
  return [...totals].map(([name, revenue]) => ({ shop: name, revenue }));
}

export function tableOfSales({ shop, quantity, price }: Sales): Table {
  return new Table({
    shop: vectorFromArray(shop, new Utf8()),
    quantity: makeVector(quantity),
    price: makeVector(price),
  });
}

/** SQL promises no order. */
export function inAnyOrder(rows: unknown): string[] {
  return (rows as Revenue[]).map(({ shop, revenue }) => `${shop}: ${revenue}`).toSorted();
}
