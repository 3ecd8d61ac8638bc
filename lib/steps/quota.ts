import * as v from "valibot";
import { type Duration, millisecondsIn } from "../validation/duration.ts";
import { positive } from "../validation/schemas.ts";
import { period } from "../workflow/policy.ts";
import { readOptions } from "./read-options.ts";

export interface QuotaOptions<Argument = unknown> {
  /** How much may start in any `per`. */
  readonly count?: number | undefined;
  readonly per?: Duration | undefined;
  /** How many calls may be under way at once. */
  readonly concurrency?: number | undefined;
  /** How much of `count` a call takes. By default 1. */
  readonly weigh?: ((argument: Argument) => number) | undefined;
}

export interface Quota<Argument = unknown> {
  readonly limits: Limits;
  readonly weigh: ((argument: Argument) => number) | undefined;
}

/** Plain data, whose identity is the quota's. `per` is in milliseconds. */
export interface Limits {
  readonly count?: number | undefined;
  readonly per?: number | undefined;
  readonly concurrency?: number | undefined;
  /** What other threads and processes know it by: the first step that was given it, and its place in that step's list. */
  id?: string;
}

/** What one attempt takes of one quota. */
export interface Share {
  readonly limits: Limits;
  /** The limits are a copy, from another thread or language, and stand for the quota of their `id`. */
  readonly isCopy?: boolean;
  readonly weight: number;
}

const schemas = {
  count: v.optional(v.pipe(v.number(), v.finite(), v.gtValue(0))),
  per: v.optional(period),
  concurrency: v.optional(positive),
  weigh: v.optional(v.function()),
};

/** A limit that all the steps and runs which are given it share. */
export function quota<Argument = unknown>(options: QuotaOptions<Argument>): Quota<Argument> {
  const { count, per, concurrency } = readOptions("quota", schemas, options);
  if ((count === undefined) !== (per === undefined))
    throw new TypeError(`quota: "count" and "per" go together, as in { count: 500, per: "1m" }`);
  if (count === undefined && (concurrency === undefined || options.weigh))
    throw new TypeError(
      `quota: give "count" and "per"${options.weigh ? ` for "weigh"` : `, or "concurrency"`}`,
    );
  return {
    limits: { count, per: per === undefined ? per : millisecondsIn(per), concurrency },
    weigh: options.weigh,
  };
}

const named = new Map<string, WeakRef<Limits>>();

export function nameQuota(limits: Limits, id: string): void {
  if (limits.id === undefined) named.set((limits.id = id), new WeakRef(limits));
}

/** This thread's own quota, for a copy that has come from another. */
export function quotaNamed({ id = "", count, per, concurrency }: Limits): Limits | undefined {
  const own = named.get(id)?.deref();
  return own && own.count === count && own.per === per && own.concurrency === concurrency ? own : undefined;
}
