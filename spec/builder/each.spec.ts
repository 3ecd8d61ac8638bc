import { test } from "uvu";
import * as assert from "uvu/assert";
import { check, outputs, range, step, values } from "../../lib/index.ts";
import { rejection } from "../support/report.ts";

test("the function is called once for each row, and its columns are added or replace others", async () => {
  const seen = [];
  const { rows, table } = await values([
    { x: 0.5, name: "a" },
    { x: 1.5, name: "b" },
  ])
    .each(async (row) => (seen.push({ ...row }), { x: row.x * 2, upper: row.name.toUpperCase() }), {
      concurrency: 2,
    })
    .run();
  assert.equal(
    seen.toSorted((a, b) => a.x - b.x),
    [
      { x: 0.5, name: "a" },
      { x: 1.5, name: "b" },
    ],
  );
  assert.equal(rows, [
    { x: 1, name: "a", upper: "A" },
    { x: 3, name: "b", upper: "B" },
  ]);
  assert.is(String(table.schema.fields[0].type), "Float64");
  assert.equal(
    (
      await range(1)
        .each(() => {})
        .run()
    ).rows,
    [{ n: 0 }],
  );
});

test("retry and skip hold for each row", async () => {
  const attempts: string[] = [];
  const done = range(3).each(
    ({ n }, { attempt }) => {
      attempts.push(`${n}.${attempt}`);
      if (attempt <= n) throw new Error("busy");
      return { attempt };
    },
    { retry: { attempts: 2, delay: 0 }, onError: "skip" },
  );
  const { rows } = await outputs({ done, failed: done.failures() }).run();
  assert.equal(attempts, ["0.1", "1.1", "1.2", "2.1", "2.2"]);
  assert.equal(rows.done, [
    { n: 0, attempt: 1 },
    { n: 1, attempt: 2 },
  ]);
  assert.equal(rows.failed, [
    { n: 2, failed_iteration: 2, failed_operator: "each", failed_message: "Error: busy" },
  ]);
});

test("it calls steps, which the result counts", async () => {
  const double = step("double", ({ n }) => n * 2);
  const { rows, steps } = await range(2)
    .each(async (row, { call }) => ({ twice: await call(double, row) }))
    .run();
  assert.equal(rows, [
    { n: 0, twice: 0 },
    { n: 1, twice: 2 },
  ]);
  assert.equal(steps, { double: { made: 2, reused: 0, failed: 0, cost: 0 } });
});

test("mistakes are named", async () => {
  await rejection(
    range(1)
      .each((row) => ({ a: row.nn }))
      .run(),
    "RunError",
    'did you mean "n"',
  );
  await rejection(
    range(1)
      .each(() => [1])
      .run(),
    "RunError",
    "an object of columns",
    "a list",
  );
  await rejection(
    check(
      range(1)
        .each(() => {}, { retry: -1 })
        .build(),
    ),
    "WorkflowError",
    "each() at",
    "retry",
  );
  assert.throws(() => range(1).each({ a: () => 1 }), /takes a function/);
});

test.run();
