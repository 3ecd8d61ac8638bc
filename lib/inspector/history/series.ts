// One loop's numeric variables at the end of each iteration, in a bounded number of buckets.
import type { IterationRecord } from "../trace/records.ts";
import type { Bucket, Plot } from "../protocol.ts";

const MOST_BUCKETS = 256;
const MOST_NAMES = 24;

export class Series {
  readonly #names: string[] = [];
  #buckets: Bucket[] = [];
  #width = 1;
  #iterations = 0;

  add({ path, variables = [] }: IterationRecord, message: number): void {
    const values: Bucket["values"][number][] = [];
    for (const { name, number } of variables) {
      if (number === undefined) continue;
      if (!this.#names.includes(name) && this.#names.length < MOST_NAMES) this.#names.push(name);
      const at = this.#names.indexOf(name);
      if (at >= 0) values[at] = [number, number, number];
    }
    if (this.#iterations === this.#width * MOST_BUCKETS) this.#halve();
    const unfilled = this.#iterations % this.#width === 0 ? undefined : this.#buckets.pop();
    this.#buckets.push(merge(unfilled, { message, path, values }));
    this.#iterations += 1;
  }

  plot(loop: string): Plot {
    return {
      loop,
      names: this.#names,
      iterations: this.#iterations,
      width: this.#width,
      buckets: this.#buckets,
    };
  }

  #halve(): void {
    const buckets = this.#buckets;
    this.#buckets = buckets.flatMap((bucket, at) => (at % 2 === 1 ? [merge(buckets[at - 1], bucket)] : []));
    this.#width *= 2;
  }
}

/** The extremes are kept, so that a spike shows however long the loop runs. */
function merge(earlier: Bucket | undefined, later: Bucket): Bucket {
  const length = Math.max(earlier?.values.length ?? 0, later.values.length);
  const values: Bucket["values"][number][] = [];
  for (let at = 0; at < length; at++) {
    const [a, b] = [earlier?.values[at], later.values[at]];
    values.push(a && b ? [Math.min(a[0], b[0]), Math.max(a[1], b[1]), b[2]] : (a ?? b ?? null));
  }
  return { ...later, values };
}
