import { test } from "uvu";
import * as assert from "uvu/assert";
import { checkTrace, simulate } from "../../lib/testing/index.ts";
import { cases, checkCase } from "../support/cases.ts";

for (const each of cases) {
  test(`${each.name} keeps the guarantees, and gives the same, with Python under any schedule`, async () => {
    for (const seed of [1, 2, 3, 4]) {
      await checkCase(each, async (workflow) => {
        const mode = seed % 2 === 0 ? "pipelined" : "materialized";
        const { result, error, trace } = await simulate(workflow, { seed, mode, check: false });
        assert.equal(checkTrace(trace), [], `seed ${seed}`);
        if (error) throw error;
        return result;
      });
    }
  });
}

test.run();
