import type { Language } from "../../snippets/host.ts";

export interface OperatorOptions {
  /** Its name in results, errors and the inspector. By default its type, numbered from the second on. */
  readonly id?: string;
  /** The language of its snippets that are text. By default the workflow's. */
  readonly language?: Language;
}

export interface RowOptions extends OperatorOptions {
  /** How many workers share the batches. */
  readonly workers?: number;
}
