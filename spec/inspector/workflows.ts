import type { Workflow } from "../../lib/index.ts";

export const javascript = (operators): Workflow => ({ language: "javascript", operators });

/** The 3 x 3 loop. */
export function nested(product = "row.n * factor"): Workflow {
  return javascript({
    numbers: { type: "values", rows: [{ n: 1 }, { n: 2 }, { n: 3 }] },
    outer: { type: "loopStart", input: "numbers", initialization: "factor = 1", output: "table" },
    inner: { type: "loopStart", input: "outer", initialization: "i = 0", output: "table.get(i)" },
    times: { type: "map", input: "inner", columns: { product } },
    innerEnd: { type: "loopEnd", input: "times", update: "i += 1", condition: "i < table.numRows" },
    outerEnd: { type: "loopEnd", input: "innerEnd", update: "factor += 1", condition: "factor <= 3" },
  });
}

export function counting(iterations: number, update = "i += 1; square = i * i"): Workflow {
  return javascript({
    one: { type: "range", count: 1 },
    start: { type: "loopStart", input: "one", initialization: "i = 0", output: "({ i })" },
    end: { type: "loopEnd", input: "start", update, condition: `i < ${iterations}`, collect: "last" },
  });
}

/** Six iterations in two lanes, with a loop inside and two workers for an operator after it. */
export const concurrent = javascript({
  numbers: { type: "range", count: 12 },
  start: { type: "loopStart", input: "numbers", each: { rows: 2 }, concurrency: 2 },
  inner: { type: "loopStart", input: "start", initialization: "k = 0", output: "table.get(k)" },
  twice: { type: "map", input: "inner", columns: { twice: "row.n * 2" } },
  innerEnd: { type: "loopEnd", input: "twice", update: "k += 1", condition: "k < 2" },
  end: { type: "loopEnd", input: "innerEnd" },
  plus: { type: "map", input: "end", columns: { plus: "row.twice + 1" }, workers: 2 },
});

const map = (input, columns) => ({ type: "map", input, columns });
const filter = (input, where) => ({ type: "filter", input, where });
const aggregate = (input, by, columns) => ({ type: "aggregate", input, by, columns });

/** Thirty operators, with joins, side inputs, and three loops of which two nest. */
export const thirty = javascript({
  orderIds: { type: "range", count: 600 },
  orders: map("orderIds", { customer: "row.n % 40", product: "row.n % 12", units: "1 + row.n % 5" }),
  validOrders: filter("orders", "row.n % 17 !== 0"),
  customerIds: { type: "range", count: 40, column: "customer" },
  customers: map("customerIds", { market: "['north', 'south', 'west'][row.customer % 3]" }),
  productIds: { type: "range", count: 12, column: "product" },
  products: map("productIds", { price: "4.5 + row.product" }),
  withMarket: { type: "join", left: "validOrders", right: "customers", on: ["customer"] },
  withPrice: { type: "join", left: "withMarket", right: "products", on: ["product"] },
  markets: { type: "loopStart", input: "withPrice", each: { group: ["market"] } },
  fit: { type: "loopStart", input: "markets", initialization: "w = 0; loss = 1", output: "table" },
  errors: map("fit", { error: "w * row.price - row.units" }),
  slopes: map("errors", { slope: "row.error * row.price", square: "row.error ** 2" }),
  gradient: aggregate("slopes", [], { slope: ["mean", "slope"], loss: ["mean", "square"] }),
  outliers: filter("errors", "Math.abs(row.error) > 3"),
  outlierCount: aggregate("outliers", [], { rows: ["count"] }),
  fitEnd: {
    type: "loopEnd",
    input: "gradient",
    resultAs: "step",
    update: "w -= 0.002 * step.get(0).slope; loss = step.get(0).loss",
    condition: "Math.abs(step.get(0).slope) > 0.05",
    collect: "last",
  },
  marketsEnd: { type: "loopEnd", input: "fitEnd" },
  ranked: { type: "sort", input: "marketsEnd", by: ["loss"] },
  byCustomer: aggregate("validOrders", ["customer"], { units: ["sum", "units"] }),
  pages: { type: "loopStart", input: "byCustomer", each: { rows: 10 } },
  large: filter("pages", "row.units > 40"),
  small: filter("pages", "row.units <= 40"),
  gold: map("large", { tier: "'gold'" }),
  plain: map("small", { tier: "'plain'" }),
  tiers: { type: "union", input: ["gold", "plain"] },
  pagesEnd: { type: "loopEnd", input: "tiers" },
  byTier: aggregate("pagesEnd", ["tier"], { customers: ["count"] }),
  byUnits: { type: "sort", input: "pagesEnd", by: [{ column: "units", descending: true }] },
  topTen: { type: "limit", input: "byUnits", count: 10 },
});

/** A loop of two iterations, and after it one of six. */
export function twoLoops(value: unknown = "1"): Workflow {
  return javascript({
    numbers: { type: "range", count: 2 },
    first: { type: "loopStart", input: "numbers" },
    firstEnd: { type: "loopEnd", input: "first" },
    second: { type: "loopStart", input: "firstEnd", each: { times: 6 } },
    body: map("second", { value }),
    secondEnd: { type: "loopEnd", input: "body" },
  });
}
