export interface Problem {
  /** The operator it is in, unless it is the whole workflow's. */
  readonly operator?: string;
  /** The call of the builder that made that operator, with its file and line. */
  readonly call?: string;
  readonly message: string;
}

/** A refusal. Nothing has run. */
export class WorkflowError extends Error {
  override readonly name = "WorkflowError";

  constructor(readonly problems: readonly Problem[]) {
    const lines = problems.map(({ operator, call, message }) =>
      operator === undefined ? message : `${call ?? `operator ${JSON.stringify(operator)}`}: ${message}`,
    );
    super(lines.length === 1 ? lines[0] : [`${lines.length} problems:`, ...lines].join("\n- "));
  }
}
