// What passes between `read` and the process that opens a workbook.

export interface SheetRequest {
  readonly bytes: Uint8Array;
  readonly sheet: string | number | undefined;
}

export type SheetReply = Sheet | { readonly error: string };

export interface Sheet {
  /** Only those with a value, from top to bottom. */
  readonly rows: readonly SheetRow[];
  readonly warnings: readonly string[];
}

export interface SheetRow {
  /** As Excel numbers it. */
  readonly line: number;
  readonly cells: SheetCell[];
}

/** A number, a boolean or a date is spelt as in a CSV file. */
export type SheetCell = readonly [column: number, text: string, isText: boolean];
