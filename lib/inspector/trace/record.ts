import { type Execution, launch, type Overrides } from "../../execution/execution.ts";
import type { RunOptions } from "../../run/options.ts";
import type { Workflow } from "../../workflow/workflow.ts";
import type { Sink } from "./records.ts";
import { Recorder } from "./recorder.ts";

/** As `launch`, and gives the sink every record of the run before its result settles. */
export function record(
  sink: Sink,
  workflow: Workflow,
  options?: RunOptions,
  overrides?: Overrides,
): Execution {
  const recorder = new Recorder(sink, workflow, options, overrides);
  const execution = launch(workflow, recorder.options, recorder.overrides);
  recorder.follow(execution.events$);
  return execution;
}
