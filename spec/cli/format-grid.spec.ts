import { test } from "uvu";
import * as assert from "uvu/assert";
import { formatGrid } from "../../lib/cli/format/format-grid.ts";

const lines = async (...args: Parameters<typeof formatGrid>) =>
  (await formatGrid(...args)).split("\n").slice(0, -1);

test("columns line up when characters are wide or combined", async () => {
  const columns = [
    { heading: "city", cells: ["東京都", "e\u0301", "👩‍👩‍👧"] },
    { heading: "n", cells: ["1", "22", "3"], alignRight: true },
  ];
  assert.equal(await lines(columns), [
    "  city     n",
    "  ──────  ──",
    "  東京都   1",
    "  e\u0301       22",
    "  👩‍👩‍👧       3",
  ]);
});

test("control characters are shown, not obeyed", async () => {
  const [heading, , ...cells] = await lines([
    { heading: "a\tb", cells: ["\u001b[2J", "x\r\ny", "\u009b\u202e"] },
  ]);
  assert.equal([heading, ...cells], ["  a\\tb", "  \\u001b[2J", "  x\\r\\ny", "  \\u009b\\u202e"]);
});

test("a long cell is cut between characters", async () => {
  const cells = ["abcde", "abcdef", "東京都", "x".repeat(1e6)];
  assert.equal((await lines([{ heading: "a", cells }], { widestCell: 5 })).slice(2), [
    "  abcde",
    "  abcd…",
    "  東京…",
    "  xxxx…",
  ]);
});

test("columns that do not fit go on below", async () => {
  const columns = ["aa", "bb", "cc"].map((heading, index) => ({ heading, cells: [String(index)] }));
  assert.equal(await lines(columns, { room: 8 }), [
    "  aa  bb",
    "  ──  ──",
    "  0   1",
    "",
    "  cc",
    "  ──",
    "  2",
  ]);
});

test.run();
