// A loop without a snippet of its own does not start Python, so each of these writes one and leaves the other three.
import * as assert from "uvu/assert";
import { run } from "../../../lib/index.ts";
import { onBoth } from "./harness.ts";

const ROWS = [
  { id: 2n ** 53n + 1n, n: 1, x: 0.5, text: "a" },
  { id: 2, n: null, x: NaN, text: null },
  { id: null, n: 3, x: null, text: "" },
];
const ONE_WRITTEN = [
  { start: { initialization: "i = 0" } },
  { start: { output: "table.iloc[i]" } },
  { end: { update: "i += 1" } },
  { end: { condition: "i < len(table)" } },
];

for (const { test, options } of onBoth("The default snippets")) {
  test("give each row once and unchanged, and no iteration without rows", async ({ python }) => {
    // The run takes over this interpreter.
    await python.close();
    for (const { start, end } of ONE_WRITTEN) {
      for (const rows of [ROWS, []]) {
        const operators = {
          rows: { type: "values", rows },
          start: { type: "loopStart", input: "rows", ...start },
          end: { type: "loopEnd", input: "start", ...end },
        };
        const { outputs, loops } = await run({ operators }, { python: options });
        assert.equal(outputs["end"]?.toArray(), rows);
        assert.equal(loops["start"], { iterations: rows.length, variables: { i: rows.length } });
      }
    }
  });
  test.run();
}
