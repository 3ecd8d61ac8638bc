import { test } from "uvu";
import * as assert from "uvu/assert";
import { icebergStore } from "../../../lib/iceberg/index.ts";
import { range } from "../../../lib/index.ts";
import { column, errorOf, rowLoop } from "../../steps/counted.ts";
import { temporaryFolder } from "../../support/temporary-folder.ts";

const failingBelow =
  (count) =>
  ({ row }) =>
    row.n < count ? Promise.reject(new Error("a typo")) : row.n;

for (const concurrency of [undefined, 4]) {
  const skipping = { onError: "skip", concurrency };

  test(`an outermost loop fails if its first 20 iterations do, or all of several: concurrency ${concurrency}`, async () => {
    assert.match(
      (await errorOf(rowLoop(100, failingBelow(20), skipping).run())).message,
      /a typo; "rows" has failed in all its 20 .*"maxFailures"/,
    );
    assert.match(
      (await errorOf(rowLoop(2, failingBelow(2), skipping).run())).message,
      /all its 2 iterations/,
    );
    assert.equal(column(await rowLoop(20, failingBelow(19), skipping).run()), [19]);
    assert.equal(column(await rowLoop(1, failingBelow(1), skipping).run()), []);
    assert.equal(column(await rowLoop(30, failingBelow(30), { ...skipping, maxFailures: 30 }).run()), []);
    const inner = range(3).loop({
      each: { times: 1 },
      body: (all) => rowLoop(all, failingBelow(3), skipping),
    });
    assert.equal(column(await inner.run()), []);
  });

  test(`a store does not keep the skips of a loop that failed throughout: concurrency ${concurrency}`, async () => {
    const folder = temporaryFolder();
    const run = (failing) =>
      rowLoop(25, failingBelow(failing), skipping).run({ store: icebergStore(folder, { commitEvery: 0 }) });
    await errorOf(run(25));
    assert.is((await run(0)).rows.length, 25);
  });

  test(`rows that Loop End refuses fail their iteration alone: concurrency ${concurrency}`, async () => {
    const flow = (options) =>
      range(4).loop({
        id: "rows",
        each: { rows: 1 },
        ...options,
        body: (one) => one.script(({ i }) => [i === 1 ? { other: 1 } : { v: i }]),
      });
    const result = await flow(skipping).run();
    assert.equal(column(result), [0, 2, 3]);
    assert.match(result.loops.rows.failures[0].message, /do not fit with those of earlier iterations/);
    assert.equal(
      (await flow(skipping).failures().run()).rows.map(({ n }) => n),
      [1],
    );
    assert.equal((await errorOf(flow({ concurrency }).run())).iterations, [{ loop: "rows", iteration: 1 }]);
  });
}

test.run();
