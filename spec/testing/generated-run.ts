import type { RunOptions, Workflow } from "../../lib/index.ts";
import { answerTo, customOperators } from "./custom-operators.ts";
import { untimed } from "./program.ts";
import { scenarioOf } from "./scenario.ts";
import { workflowOf } from "./workflow-of.ts";

/** A generated workflow that gives the same result on a real clock, with the options that it needs. */
export function generatedRun(seed: number): { workflow: Workflow; options: RunOptions } {
  const { program, mode } = scenarioOf(seed);
  return {
    workflow: workflowOf(untimed(program)),
    options: { mode, operators: customOperators, onAsk: answerTo },
  };
}
