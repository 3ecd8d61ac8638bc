import type { StandardSchemaV1 } from "@standard-schema/spec";
import * as v from "valibot";
import type { StepContext } from "../snippets/caller.ts";
import { type Duration, durationText, millisecondsIn } from "../validation/duration.ts";
import { isRecord } from "../validation/is-record.ts";
import { type Policy, policySchemas, settlePolicy } from "../workflow/policy.ts";
import { digestOf } from "./digest.ts";
import type { StepRecord } from "./journal.ts";
import { nameQuota, type Quota } from "./quota.ts";
import { readOptions, refuser } from "./read-options.ts";

export interface StepOptions<Argument, Returned, Result = Returned> {
  /** The most attempts of each call, the first included. */
  readonly retry?:
    | number
    | {
        readonly attempts: number;
        readonly delay?: Duration;
        readonly factor?: number;
        readonly maxDelay?: Duration;
      }
    | undefined;
  /** Of each attempt. */
  readonly timeout?: Duration | undefined;
  readonly quota?: Quota<Argument> | readonly Quota<Argument>[] | undefined;
  /** What counts against the budget. It is given what the function returned. */
  readonly cost?: ((result: Returned) => number) | undefined;
  /** A result that does not fit is a failed attempt. The caller gets the schema's output. */
  readonly output?: StandardSchemaV1<unknown, Result> | undefined;
  /** Another version finds none of the old entries. */
  readonly version?: string | number | undefined;
  /** Entries that are older when a run begins are not used. */
  readonly maxAge?: Duration | undefined;
}

/** A named function whose results a journal keeps. Use it through a snippet's `call`. */
export interface Step<Argument, Result> extends StepRules {
  readonly run: (argument: Argument, context: StepContext) => unknown;
  readonly quotas: readonly Quota<Argument>[];
  readonly cost: ((result: never) => number) | undefined;
  readonly output: StandardSchemaV1<unknown, Result> | undefined;
}

/** What holds for a step in any language. */
export interface StepRules {
  readonly record: StepRecord;
  readonly policy: Policy;
  readonly maxAge: number | undefined;
}

const isQuota = (given: unknown): boolean => isRecord(given) && isRecord(given["limits"]);
const AGE = `expected milliseconds, or text such as "12h"`;

const ruleSchemas = {
  retry: policySchemas.retry,
  timeout: policySchemas.timeout,
  version: v.optional(v.union([v.string(), v.pipe(v.number(), v.finite())], "expected text or a number")),
  maxAge: v.optional(
    v.union([v.pipe(v.number(), v.minValue(0)), v.pipe(v.string(), v.regex(durationText, AGE))], AGE),
  ),
};

const ownSchemas = {
  quota: v.optional(
    v.custom((given) => [given].flat().every(isQuota), "expected quota({ … }), or a list of them"),
  ),
  cost: v.optional(v.function()),
  output: v.optional(
    v.custom(
      (given) => "~standard" in Object(given),
      "expected a Standard Schema, such as Zod's or Valibot's",
    ),
  ),
};

export function step<Argument = void, Returned = unknown, Result = Returned>(
  name: string,
  run: (argument: Argument, context: StepContext) => Returned | PromiseLike<Returned>,
  options: StepOptions<NoInfer<Argument>, NoInfer<Returned>, Result> = {},
): Step<Argument, NoInfer<Result>> {
  if (typeof name !== "string" || name === "" || typeof run !== "function")
    throw new TypeError(`a step takes a name and a function, as in step("chat", (request) => …)`);
  readOptions(placeOf(name), { ...ruleSchemas, ...ownSchemas }, options);
  const { quota = [], cost, output, ...rules } = options;
  const quotas = [...new Set([quota].flat() as Quota<Argument>[])];
  for (const [position, { limits }] of quotas.entries()) nameQuota(limits, `step ${position} ${name}`);
  return { ...readRules(name, String(run), rules), run, quotas, cost, output };
}

export function readRules(name: string, text: string, options: unknown): StepRules {
  const { version, maxAge, ...policy } = readOptions(placeOf(name), ruleSchemas, options);
  return {
    record: { name, version: String(version ?? 1), hasVersion: version !== undefined, text: digestOf(text) },
    policy: settlePolicy(policy, refuser(placeOf(name))),
    maxAge: maxAge === undefined ? maxAge : millisecondsIn(maxAge),
  };
}

export function isStep(given: unknown): given is Step<unknown, unknown> {
  return isRecord(given) && typeof given["run"] === "function" && isRecord(given["record"]);
}

export function placeOf(name: string): string {
  return `step ${JSON.stringify(name)}`;
}
