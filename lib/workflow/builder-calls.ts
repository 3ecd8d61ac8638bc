// A workflow from the builder is refused in terms of the calls that its author wrote, not of operators and ids
// that they never saw.
import { isRecord } from "../validation/is-record.ts";
import type { Problem } from "../validation/workflow-error.ts";

export interface BuilderCall {
  /** As in `loop() at report.ts:12:4`. */
  describe(): string;
  /** Its options, where they are not just the operator's properties. */
  readonly keys?: readonly string[];
}

/** By an operator's entry, which so stays plain data. */
export const builderCalls = new WeakMap<object, BuilderCall>();

/** The problems, each with the call that made its operator, if one did. */
export function withCalls(operators: unknown, problems: readonly Problem[]): Problem[] {
  return problems.map((problem) => {
    const entry = isRecord(operators) && problem.operator !== undefined && operators[problem.operator];
    const call = isRecord(entry) && builderCalls.get(entry)?.describe();
    return call ? { ...problem, call } : problem;
  });
}
