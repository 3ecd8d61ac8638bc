import { stat } from "node:fs/promises";
import { setImmediate as nextTurn } from "node:timers/promises";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { run } from "../../../lib/index.ts";
import { databasesOf } from "../../../lib/operators/sql/database.ts";

test("a query that needs more than its memory fails, and names the option", async () => {
  const query = "select count(distinct range) as n from range(1000000)";
  const count = (memory) => run({ operators: { q: { type: "sql", query, memory } } });
  assert.match(await count("5MB").catch(String), 'need more than 5MB. Raise "memory"');
  assert.match(await count("plenty").catch(String), 'expected a size such as "500MB"');
  assert.is((await count("1GB")).outputs.q!.get(0)!.n, 1_000_000);
});

test("four endless queries leave a thread for files, and a cancel reaches the one that waits", async () => {
  const stop = new AbortController();
  const database = databasesOf(stop.signal).with(false);
  const four = (n) =>
    Array.from({ length: 4 }, () => {
      const context = { id: "q", signal: stop.signal, warn() {}, variables: () => ({ n }) };
      return database.run({ query: "select sum(hash(range)) from range($n)", tables: new Map(), context });
    });
  // Once prepared, a query begins without a turn of the event loop.
  await Promise.all(four(1));
  const ended = Promise.allSettled(four(10 ** 15));
  await nextTurn();
  assert.ok((await stat(".")).isDirectory());
  stop.abort(new Error("cancelled"));
  assert.equal(
    (await ended).map(({ reason }) => reason.message),
    Array(4).fill("cancelled"),
  );
  await database.close();
});

test.run();
