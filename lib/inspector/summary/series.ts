// One loop's numeric variables at the end of each iteration, in a bounded number of buckets.
import * as v from "valibot";
import { count, type PhaseRecord, path, text, type TracedVariable } from "../trace/records.ts";

const MOST_BUCKETS = 256;
/** Of variables, and as many again of the numbers within variables. */
const MOST_NAMES = 24;

/** Consecutive iterations of a loop, as one step of its plots. */
const bucket = v.object({
  /** The message that ended the last of them, and which iteration that was. */
  message: count,
  path,
  /** For each name, its least, greatest and last value. */
  values: v.array(v.nullable(v.tuple([v.number(), v.number(), v.number()]))),
  /** The first time that a variable, by its position among the names, was no finite number. */
  breaks: v.array(v.object({ index: count, text, path })),
});

export const series = v.object({
  names: v.array(text),
  /** The names that are of numbers within a variable. */
  inner: v.array(text),
  /** How many iterations have ended, and how many of them make a bucket. */
  iterations: count,
  width: count,
  buckets: v.array(bucket),
});

export type Series = v.InferOutput<typeof series>;
type Bucket = v.InferOutput<typeof bucket>;

export function emptySeries(): Series {
  return { names: [], inner: [], iterations: 0, width: 1, buckets: [] };
}

export function extendSeries(
  to: Series,
  { path: where, variables = [] }: PhaseRecord,
  message: number,
): void {
  const { names, inner } = to;
  const added: Bucket = { message, path: where, values: [], breaks: [] };

  function add(name: string, { number, text: spelled }: TracedVariable, isInner: boolean): void {
    let index = names.indexOf(name);
    const isNumeric = number !== undefined || /^(NaN|-?Infinity)$/.test(spelled);
    if (index < 0 && isNumeric && (isInner ? inner.length : names.length - inner.length) < MOST_NAMES) {
      index = names.push(name) - 1;
      if (isInner) inner.push(name);
    }
    if (index < 0) return;
    if (number === undefined) added.breaks.push({ index, text: spelled, path: where });
    else added.values[index] = [number, number, number];
  }

  // What `each` sets only counts the iterations.
  for (const variable of variables.filter(({ ofEach, number }) => !ofEach || number === undefined)) {
    add(variable.name, variable, false);
    for (const each of variable.numbers ?? []) add(variable.name + each.name, each, true);
  }
  if (to.iterations === to.width * MOST_BUCKETS) {
    to.buckets = to.buckets.flatMap((each, at, all) => (at % 2 === 1 ? [merge(all[at - 1], each)] : []));
    to.width *= 2;
  }
  const unfilled = to.iterations % to.width === 0 ? undefined : to.buckets.pop();
  to.buckets.push(merge(unfilled, added));
  to.iterations += 1;
}

/** The extremes and the breaks are kept, so that a spike or a NaN shows however long the loop runs. */
function merge(earlier: Bucket | undefined, later: Bucket): Bucket {
  const length = Math.max(earlier?.values.length ?? 0, later.values.length);
  const values: Bucket["values"] = [];
  for (let at = 0; at < length; at++) {
    const [a, b] = [earlier?.values[at], later.values[at]];
    values.push(a && b ? [Math.min(a[0], b[0]), Math.max(a[1], b[1]), b[2]] : (a ?? b ?? null));
  }
  const known = earlier?.breaks ?? [];
  const breaks = [
    ...known,
    ...later.breaks.filter(({ index }) => known.every((each) => each.index !== index)),
  ];
  return { ...later, values, breaks };
}
