// What all the columns of a table show together about the way its numbers and dates are written.
import type { DateOrder } from "../../tables/casting/parse-date.ts";
import type { Mark } from "./candidate.ts";
import type { NumberCandidate } from "./number-candidate.ts";

export interface Evidence {
  /** The decimal marks and the orders of day and month that some column proves. */
  readonly proven: ReadonlySet<Mark | DateOrder | undefined>;
  readonly delimiter?: string | undefined;
}

export function provenOf<T extends Mark | DateOrder>({ proven }: Evidence, one: T, other: T): T | undefined {
  return proven.has(one) === proven.has(other) ? undefined : proven.has(one) ? one : other;
}

/** Of the one or two decimal marks that fit a column, the one that is meant. Undefined if that is in doubt. */
export function chooseMark(
  fitting: readonly NumberCandidate[],
  evidence: Evidence,
): NumberCandidate | undefined {
  const { delimiter = ",", proven } = evidence;
  const [marked, alsoMarked] = fitting.filter(({ hasMark }) => hasMark);
  const first = fitting[0]!;
  if (!marked) return first.mayBeCodes && !first.declared ? undefined : first;
  if (fitting.length === 1) {
    // Among commas, "1,2" is as likely a list.
    const mayBeList = first.mark === "," && delimiter === "," && !first.groups && !proven.has(",");
    return mayBeList && !first.declared ? undefined : first;
  }
  // Every value is like 1.234 or 1,234.
  const shown = provenOf(evidence, ".", ",");
  if (shown) return fitting.find(({ mark }) => mark === shown);
  return marked.mark === "." && !alsoMarked && delimiter !== ";" && !proven.has(",") ? marked : undefined;
}
