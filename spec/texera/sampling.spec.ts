// The expected rows were printed by OpenJDK 17's java.util.Random.
import { test } from "uvu";
import * as assert from "uvu/assert";
import { run } from "../../lib/index.ts";
import { JavaRandom } from "../../lib/operators/texera/java-random.ts";
import { type Drawing, integers, loopEnd, loopStart, runDrawing, sink } from "./exports.ts";

const upTo = (count: number) => Array.from({ length: count }, (_, n) => n);
const numbers = integers(upTo(20).join("\n"));
const numbersOf = (rows: { n: number }[]) => rows.map(({ n }) => n);

for (const [seed, picked] of [
  [1, [2, 3, 4, 5, 6, 7, 9, 12, 15]],
  [42, [0, 2, 5, 6, 7, 8, 11, 15, 16, 18, 19]],
  [-7, [3, 7, 8, 9, 11, 12, 14, 15, 16, 17, 19]],
] as const) {
  test(`Split with seed ${seed} picks Java's rows, and its other port has the rest`, async () => {
    const { rows } = await runDrawing({
      numbers,
      it: ["Split", { k: 60, random: false, seed }, [["numbers"]]],
    });
    assert.equal(numbersOf(rows.itPicked), picked);
    assert.equal(
      numbersOf(rows.itRest),
      upTo(20).filter((n) => !picked.includes(n)),
    );
  });
}

test("RandomKSampling picks Java's rows", async () => {
  const { rows } = await runDrawing({
    numbers,
    it: ["RandomKSampling", { "random k sample percentage": 30 }, [["numbers"]]],
  });
  assert.equal(numbersOf(rows.it), [2, 5, 12, 14, 17, 19]);
});

test("the draws go on from batch to batch", async () => {
  const { outputs } = await run({
    operators: {
      numbers: { type: "range", count: 200_000 },
      picked: { type: "sample", input: "numbers", percent: 80, seed: 5 },
      it: { type: "aggregate", input: "picked", columns: { sum: ["sum", "n"] } },
    },
  });
  assert.is(Number(outputs.it!.get(0)!.sum), 16_027_785_963);
});

test("a draw above the last whole hundred is made again, as in Java", () => {
  const random = new JavaRandom(51_102_269n);
  assert.equal(
    upTo(3).map(() => random.nextPercent()),
    [11, 68, 83],
  );
});

test("an unseeded Split is drawn anew in each iteration, and once for both its ports", async () => {
  const drawing: Drawing = {
    numbers: integers(upTo(100).join("\n")),
    start: loopStart("numbers", "table"),
    it: ["Split", { k: 50 }, [["start"]]],
    end: loopEnd(
      [
        ["it", 0],
        ["it", 1],
      ],
      "i < 2",
    ),
    sink: sink("end"),
  };
  const all = numbersOf((await runDrawing(drawing)).rows.end);
  const [first, second] = [all.slice(0, 100), all.slice(100)];
  for (const each of [first, second])
    assert.equal(
      each.toSorted((a, b) => a - b),
      upTo(100),
    );
  assert.not.equal(first, second);
});

test("Sleep waits for each row, and a cancel ends the wait", async () => {
  const sleeping = (seconds: number) => ({
    operators: { numbers: { type: "range", count: 3 }, it: { type: "sleep", input: "numbers", seconds } },
  });
  const started = performance.now();
  assert.is((await run(sleeping(0.03))).outputs.it!.numRows, 3);
  assert.ok(performance.now() - started > 80);
  // A timer that was left would keep this process for a day.
  const ended = await run(sleeping(86_400), { signal: AbortSignal.timeout(200) }).then(
    () => "completed",
    ({ name }) => name,
  );
  assert.is.not(ended, "completed");
});

test.run();
