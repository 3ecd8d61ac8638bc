// `retry`, `timeout` and `rate`: the keys that any operator may have, for work that fails, hangs or is rationed.
import * as v from "valibot";
import type { Definition } from "../operators/define-operator.ts";
import { input } from "../operators/input.ts";
import { durationText, millisecondsIn } from "../validation/duration.ts";
import { isRecord } from "../validation/is-record.ts";
import { limits } from "../validation/limits.ts";
import { either, keyed, positive, type PropertiesOf } from "../validation/schemas.ts";
import { type Complain, readProperties } from "./read-properties.ts";

/** With every default filled in, and all times in milliseconds. */
export interface Policy {
  readonly retry?: {
    readonly attempts: number;
    readonly delay: number;
    readonly factor: number;
    readonly maxDelay: number;
  };
  readonly timeout?: number;
  readonly rate?: { readonly count: number; readonly per: number };
}

const notDuration = ({ received }: { received: string }): string =>
  `expected milliseconds, or text such as "250ms", "5s" or "2m", but received ${received}`;

const duration = v.pipe(
  either(
    [
      v.pipe(v.number(notDuration), v.minValue(0, notDuration)),
      v.pipe(v.string(), v.regex(durationText, notDuration)),
    ],
    (given) => Number(typeof given === "string"),
  ),
  v.check(
    (given) => !(millisecondsIn(given) > limits.durationDays * 86_400_000),
    `it is over the limit of ${limits.durationDays} days`,
  ),
);

export const period = v.pipe(
  duration,
  v.check((given) => millisecondsIn(given) !== 0, "it must be longer than 0"),
);

const backOff = keyed(
  {
    attempts: v.pipe(positive, v.description("The most tries, the first included")),
    delay: v.optional(v.pipe(duration, v.description("The first wait: 1s by default"))),
    factor: v.optional(v.pipe(v.number(), v.minValue(1), v.description("How waits grow: 2 by default"))),
    maxDelay: v.optional(v.pipe(duration, v.description("The longest wait: 1m by default"))),
  },
  `{ "attempts": 3 }`,
);

export const policySchemas = {
  retry: v.optional(
    v.pipe(
      either([positive, backOff], (given) => Number(isRecord(given))),
      v.description(
        "Tries again after a failure: the most attempts, or { attempts, delay, factor, maxDelay }",
      ),
    ),
  ),
  timeout: v.optional(v.pipe(period, v.description(`Each attempt fails after this long, such as "5s"`))),
  rate: v.optional(
    v.pipe(
      keyed({ count: positive, per: period }, `{ "count": 10, "per": "1s" }`),
      v.description("At most count attempts start in any per"),
    ),
  ),
};

/** The keys that this operator takes. A property or a port of its own with the same name wins. */
export function policySchemasOf(definition: Definition): Partial<typeof policySchemas> {
  if ("role" in definition) return {};
  const own = { ...definition.ports, ...definition.properties };
  // The rows that a failed attempt has pulled from the caller cannot be had again.
  const takes = (key: string): boolean =>
    !Object.hasOwn(own, key) && (definition !== input || key !== "retry");
  return Object.fromEntries(Object.entries(policySchemas).filter(([key]) => takes(key)));
}

/** Undefined for an operator that has none of the keys. */
export function readPolicy(
  definition: Definition,
  entry: Readonly<Record<string, unknown>>,
  complain: Complain,
): Policy | undefined {
  const { properties } = readProperties(policySchemasOf(definition), entry, complain);
  const policy = settlePolicy(properties, complain);
  return Object.keys(policy).length > 0 ? policy : undefined;
}

export function settlePolicy(
  { retry, timeout, rate }: Partial<PropertiesOf<typeof policySchemas>>,
  complain: Complain,
): Policy {
  return {
    ...(retry && { retry: settleRetry(typeof retry === "number" ? { attempts: retry } : retry, complain) }),
    ...(timeout && { timeout: millisecondsIn(timeout) }),
    ...(rate && { rate: { count: rate.count, per: millisecondsIn(rate.per) } }),
  };
}

/** A default gives way to the other wait, where only that is given. */
function settleRetry(given: v.InferOutput<typeof backOff>, complain: Complain): Policy["retry"] {
  const delay = millisecondsIn(given.delay ?? Math.min(1000, millisecondsIn(given.maxDelay ?? Infinity)));
  const maxDelay = millisecondsIn(given.maxDelay ?? Math.max(60_000, delay));
  if (maxDelay < delay) complain(`"retry": "maxDelay" is shorter than "delay"`);
  return { attempts: given.attempts, delay, factor: given.factor ?? 2, maxDelay };
}
