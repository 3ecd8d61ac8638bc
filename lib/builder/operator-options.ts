import type { Language } from "../snippets/host.ts";
import type { Duration } from "../validation/duration.ts";
import type { Input } from "./input.ts";

export interface OperatorOptions {
  /** Its name in results, errors and the inspector. By default its type, numbered from the second on. */
  readonly id?: string;
  /** The language of its snippets that are text. By default the workflow's. */
  readonly language?: Language;
  /** Tries again after a failure: the most attempts, the first included. */
  readonly retry?: number | Retry;
  /** Each attempt fails with a `TimeoutError` after this long. */
  readonly timeout?: Duration;
  /** At most `count` attempts start in any `per`, over all lanes and threads. */
  readonly rate?: { readonly count: number; readonly per: Duration };
}

interface Retry {
  readonly attempts: number;
  /** The first wait: 1s by default. */
  readonly delay?: Duration;
  /** How waits grow: 2 by default. */
  readonly factor?: number;
  /** The longest wait: 1m by default. */
  readonly maxDelay?: Duration;
}

export interface SqlOptions extends OperatorOptions {
  /** More flows, each as the table of its name. */
  readonly tables?: Readonly<Record<string, Input>>;
  /** Uses every core, so that row order and sums of floats may vary from run to run. */
  readonly parallel?: boolean;
  /** The most that DuckDB may take, such as "4GB". By default half of the machine's memory. */
  readonly memory?: string;
}

export interface RowOptions extends OperatorOptions {
  /** How many workers share the batches. */
  readonly workers?: number;
}
