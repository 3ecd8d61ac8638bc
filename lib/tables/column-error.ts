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

/** Values that share no type but, perhaps, `json`. */
export class MixError extends ColumnError {}

/** More than Arrow's 32-bit offsets can reach. Fewer rows may fit. */
export class OverflowError extends ColumnError {}

/** Puts the column's name in front of a `ColumnError` that lacks it. Other errors stay as they are. */
export function inColumn(name: string, error: unknown): unknown {
  if (!(error instanceof ColumnError) || error.column !== undefined) return error;
  const Kind = error instanceof OverflowError ? OverflowError : ColumnError;
  return new Kind(`Column ${JSON.stringify(name)}: ${error.message}`, name);
}
