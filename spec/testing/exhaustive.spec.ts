import { test } from "uvu";
import * as assert from "uvu/assert";
import { checkTrace } from "../../lib/testing/index.ts";
import { explore } from "./explore.ts";
import { jsonOf, twoByTwo, twoByTwoRows } from "./workflows.ts";

for (const mode of ["materialized", "pipelined"] as const) {
  test(`every interleaving of a 2 x 2 nested loop gives the same rows and keeps every guarantee, ${mode}`, async () => {
    const options = { mode, channelCapacity: 16, delaysStore: true };
    const { interleavings } = await explore(twoByTwo, options, ({ trace, result, error }) => {
      assert.equal(checkTrace(trace), []);
      assert.is(error, undefined);
      const { outputs, operators } = jsonOf(result);
      assert.equal([outputs.outerEnd, operators.body.runs], [twoByTwoRows, 4]);
    });
    // Each of the three jumps races with its write, and has at least four places to arrive.
    assert.ok(interleavings >= 4n ** 3n, `only ${interleavings} interleavings were found`);
  });
}

test("merging equal states counts as many interleavings as playing each one", async () => {
  const workflow = {
    operators: { numbers: { type: "range", count: 1 }, first: { type: "limit", input: "numbers", count: 1 } },
  };
  const options = { channelCapacity: 2, delaysStore: true };
  const merged = await explore(workflow, options, () => {});
  const played = await explore(workflow, { ...options, merges: false }, () => {});
  assert.is(merged.interleavings, BigInt(played.runs));
  assert.ok(merged.runs < played.runs);
});

test.run();
