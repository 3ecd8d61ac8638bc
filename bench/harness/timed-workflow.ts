import { run, type RunOptions, type Workflow } from "../dalsegno.ts";
import type { Contender } from "./race.ts";

/** A contender's `run`: validation and planning are timed too. The result is the rows of the output "end". */
export function timedWorkflow(workflow: Workflow, options: RunOptions = {}): Contender["run"] {
  return async () => {
    const { outputs } = await run(workflow, options);
    return () => outputs["end"]!.toArray().map((row: object) => ({ ...row }));
  };
}
