import { test } from "uvu";
import * as assert from "uvu/assert";
import { asMarkdown } from "../../bench/harness/format-rows.ts";
import { raceApart } from "../../bench/harness/race-apart.ts";
import { race } from "../../bench/harness/race.ts";
import { isMet } from "../../bench/harness/row.ts";

const figure = (name: string, ...samples: number[]) => ({ name, unit: "ms", samples });
const row = { work: "w", subject: figure("ours", 1, 2, 9), baseline: figure("theirs", 10, 8, 9) };

test("contenders take turns, and the warm-up is not counted", async () => {
  let order = "";
  const entry = (name: string) => ({ name, expected: 1, run: () => ((order += name), () => 1) });
  const { a, b } = await race({ a: entry("a"), b: entry("b") }, { rounds: 2, unit: "ms" });
  assert.equal([order, a.samples.length, b.samples.length], ["baabba", 2, 2]);
});

test("a wrong result stops the race", async () => {
  const wrong = { name: "hasty", expected: [1], run: () => () => [2] };
  const error = await race({ wrong }, { rounds: 1, unit: "ms" }).catch((it) => it);
  assert.match(error.message, "hasty gave a wrong result");
});

/** A module whose contenders are named after their process, and are right for as many runs as they are given. */
async function apart(rightRuns: number) {
  const entry = "(left) => ({ name: process.pid, expected: true, run: () => () => left-- > 0 })";
  const module = `data:text/javascript,export const contenders = { a: ${entry}, b: ${entry} }`;
  const { contenders } = await import(module);
  return raceApart(module, contenders, rightRuns, { rounds: 2, warmUpMs: 0, unit: "ms" });
}

test("contenders that race apart have a process each, and a warm-up", async () => {
  const { a, b } = await apart(3);
  assert.is(new Set([a!.name, b!.name, process.pid]).size, 3);
  assert.equal([a!.samples.length, b!.samples.length], [2, 2]);
});

test("a wrong result in another process stops the race", async () => {
  assert.match((await apart(2).catch((it) => it)).message, "gave a wrong result");
});

test("targets are judged by the medians", () => {
  const targets = [{ faster: 4.5 }, { faster: 4.6 }, { within: 0.23 }, { within: 0.22 }, undefined];
  assert.equal(
    targets.map((target) => isMet({ ...row, target })),
    [true, false, true, false, undefined],
  );
});

test("a row shows medians, the ratio with its spread, and the verdict", () => {
  assert.is(
    asMarkdown([{ ...row, target: { faster: 5 } }]).split("\n")[2],
    "| w | ours: 2 ms | theirs: 9 ms | 4.5× as fast (1–10) | ≥5×, **missed** |",
  );
});

test.run();
