// What a benchmark reports.
import { median } from "./median.ts";

export interface Settings {
  /** Small sizes and few rounds. */
  readonly quick: boolean;
}

export type Benchmark = (settings: Settings) => Promise<readonly Row[]>;

/** A cost, so less is better. */
export interface Figure {
  readonly name: string;
  readonly unit: string;
  /** One for each round, in order. */
  readonly samples: readonly number[];
}

/** The baseline costs at least `faster` times the subject, or the subject at most `within` times the baseline. */
export type Target = { readonly faster: number } | { readonly within: number };

export interface Row {
  readonly work: string;
  readonly subject: Figure;
  readonly baseline: Figure;
  readonly target?: Target;
  /** Draws both figures in the chart, in one panel with the other charted rows of the same work. */
  readonly charted?: boolean;
}

/** Undefined for a row without a target. */
export function isMet({ subject, baseline, target }: Row): boolean | undefined {
  if (!target) return undefined;
  const [ours, theirs] = [median(subject.samples), median(baseline.samples)];
  return "faster" in target ? theirs >= ours * target.faster : ours <= theirs * target.within;
}
