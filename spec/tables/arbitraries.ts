// Random columns of every kind, and the helpers that the table specs share.
import { deepStrictEqual } from "node:assert";
import * as fc from "fast-check";
import { batchFromRows } from "../../lib/tables/batch-from-rows.ts";
import { Day, Decimal, exactInteger, Timestamp } from "../../lib/tables/value.ts";

/** Unlike uvu's, it tells -0 from 0 and compares classes and nanoseconds. */
export const same = deepStrictEqual;

export function check<T>(property: fc.IProperty<T>, numRuns = 150) {
  fc.assert(property, { seed: 20_261_225, numRuns });
}

const orNull = (cell) => fc.option(cell, { nil: null, freq: 4 });

const scalars: fc.Arbitrary<unknown>[] = [
  fc.constant(null),
  fc.boolean(),
  fc.integer(),
  fc.maxSafeInteger(),
  fc.bigInt(-(2n ** 63n), 2n ** 63n - 1n).map(exactInteger),
  fc.bigInt(0n, 2n ** 64n - 1n).map(exactInteger),
  fc.double(),
  fc.string({ maxLength: 70, size: "max" }),
  fc.string({ unit: "binary" }),
  fc.uint8Array(),
  fc.integer({ min: -700_000, max: 2_000_000 }).map((days) => new Day(days * 86_400_000)),
  fc.bigInt(-(2n ** 62n), 2n ** 62n).map((time) => new Timestamp(time, null)),
  fc.integer().map((time) => new Timestamp(BigInt(time) * 1000n, "Europe/Oslo")),
  fc.bigInt(-(10n ** 30n), 10n ** 30n).map((unscaled) => new Decimal(unscaled, 3)),
  fc.bigInt(-(10n ** 60n), 10n ** 60n).map((unscaled) => new Decimal(unscaled, 0)),
];

const kinds = [
  ...scalars,
  ...scalars.map((scalar) => fc.array(orNull(scalar), { maxLength: 3 })),
  fc.tuple(orNull(fc.double()), orNull(fc.array(fc.boolean()))).map(([x, flags]) => ({ x, flags })),
  fc.array(orNull(fc.string().map((name) => ({ name }))), { maxLength: 3 }),
];

/** The cells of one column. Long ones take the kernels' other paths. */
export const cells = fc
  .tuple(fc.constantFrom(...kinds), fc.boolean())
  .chain(([kind, hasNulls]) =>
    fc.array(hasNulls ? orNull(kind) : kind, { minLength: 1, maxLength: 80, size: "max" }),
  );

export function columnBatch(values: readonly unknown[]) {
  return batchFromRows(values.map((x) => ({ x })));
}

/** The items, cut into runs of these sizes and a last run of the rest. */
export function cut<T>(items: readonly T[], sizes: readonly number[]): T[][] {
  const rest = [...items];
  return [...sizes.map((size) => rest.splice(0, size)), rest].filter((run) => run.length > 0);
}

export const sizes = fc.array(fc.nat(12), { maxLength: 5 });
