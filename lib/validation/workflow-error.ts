export interface Problem {
  /** The operator it is in, unless it is the whole workflow's. */
  readonly operator?: string;
  readonly message: string;
}

/** A refusal. Nothing has run. */
export class WorkflowError extends Error {
  override readonly name = "WorkflowError";

  constructor(readonly problems: readonly Problem[]) {
    const lines = problems.map(({ operator, message }) =>
      operator === undefined ? message : `operator ${JSON.stringify(operator)}: ${message}`,
    );
    super(lines.length === 1 ? lines[0] : [`${lines.length} problems:`, ...lines].join("\n- "));
  }
}
