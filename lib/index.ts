export { provisionOutputDocument } from "../actors/provision-output-document.ts";
export type { Flow, FlowResult } from "./builder/flow.ts";
export { outputs } from "./builder/outputs.ts";
export type { SnippetContext } from "./builder/snippet-context.ts";
export { files, input, range, read, source, sql, text, values } from "./builder/sources.ts";
export type { TypedTable } from "./builder/typed-table.ts";
export {
  defineOperator,
  type OperatorContext,
  type OperatorDefinition,
  type OperatorHooks,
} from "./operators/define-operator.ts";
export type { Mode } from "./workflow/plan/levels.ts";
export type { Plan } from "./workflow/plan/plan-graph.ts";
export { pythonInterpreters, type WarmOptions } from "./snippets/python/interpreters.ts";
export type { PythonOptions } from "./snippets/python/options.ts";
export type { RunEvent, Warning } from "./run/events.ts";
export { type Execution, run, start } from "./execution/execution.ts";
export type { RunOptions } from "./run/options.ts";
export { check, plan } from "./run/prepare.ts";
export type { Streamed } from "./run/loops/loop-streams.ts";
export { type Answer, type Question, WaitingError } from "./run/questions/question.ts";
export type { Breakpoint } from "./run/steering/breakpoints.ts";
export type { LoopFailure } from "./run/tally.ts";
export { RunError } from "./run/run-error.ts";
export type { LoopResult, RunResult } from "./run/run-result.ts";
export type { StepContext } from "./snippets/caller.ts";
export type { StepCounts } from "./steps/journal.ts";
export { type Quota, quota, type QuotaOptions } from "./steps/quota.ts";
export { type Step, step, type StepOptions } from "./steps/step.ts";
export type { Variables } from "./snippets/host.ts";
export { tableOf } from "./tables/table-of.ts";
export { Day, Decimal, type Row, Timestamp, type Value } from "./tables/value.ts";
export { type Problem, WorkflowError } from "./validation/workflow-error.ts";
export type { Workflow, WorkflowOperator } from "./workflow/workflow.ts";
