import { type Execution, launch } from "../../run/execution.ts";
import type { Instruments } from "../../run/instruments.ts";
import type { RunOptions } from "../../run/options.ts";
import type { Workflow } from "../../workflow/workflow.ts";
import type { Sink } from "./format.ts";
import { Recorder } from "./recorder.ts";

/** As `launch`, and gives the sink every record of the run before its result settles. */
export function record(
  sink: Sink,
  workflow: Workflow,
  options?: RunOptions,
  instruments?: Instruments,
): Execution {
  const recorder = new Recorder(sink, workflow, options, instruments);
  const execution = launch(workflow, recorder.options, recorder.instruments);
  recorder.follow(execution.events$);
  return execution;
}
