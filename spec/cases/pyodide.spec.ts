import { suite } from "uvu";
import { run } from "../../lib/index.ts";
import { testCases } from "../support/cases.ts";

for (const mode of ["materialized", "pipelined"] as const) {
  const test = suite(`Pyodide, ${mode}`);
  testCases(test, (workflow) => run(workflow, { mode }));
  test.run();
}
