/** Values that no column can keep, columns that do not match, or a column that is not there. */
export class ColumnError extends Error {
  override readonly name = "ColumnError";

  constructor(
    message: string,
    /** Set when the message names the column. Otherwise the caller knows which one it is. */
    readonly column?: string,
  ) {
    super(message);
  }
}

/** Puts the column's name in front of a `ColumnError` that lacks it. Other errors stay as they are. */
export function inColumn(name: string, error: unknown): unknown {
  if (!(error instanceof ColumnError) || error.column !== undefined) return error;
  return new ColumnError(`Column ${JSON.stringify(name)}: ${error.message}`, name);
}
