// One use of a step, in either language, as a run makes it: its values are text.
import type { ForeignCall, StepContext } from "../snippets/caller.ts";
import { copyVariables } from "../snippets/copy-variables.ts";
import { restoreVariables, saveVariables } from "../snippets/javascript/saved-variables.ts";
import { messageOf } from "../validation/message-of.ts";
import { canonicalText, digestOf } from "./digest.ts";
import { quota, type QuotaOptions, type Share } from "./quota.ts";
import { refuser } from "./read-options.ts";
import { isStep, placeOf, readRules, type Step, type StepRules } from "./step.ts";

export interface Call {
  readonly rules: StepRules;
  /** A digest. */
  readonly argument: string;
  readonly shares: readonly Share[];
  /** It blocks an interpreter. */
  readonly isForeign: boolean;
  /** Gives the result as text. `charge` is told the cost, also of a result that is then refused. */
  attempt(context: StepContext, charge: (cost: unknown) => void): Promise<string>;
}

const hooks = globalThis.process?.getBuiltinModule?.("node:async_hooks");
const inStep = hooks && new hooks.AsyncLocalStorage<{ readonly run: object; readonly name: string }>();

/** `run` is any object that stands for the run: a step may well start another. */
export function refuseInStep(run: object): void {
  const around = inStep?.getStore();
  if (around?.run === run)
    refuser(placeOf(around.name))("a step cannot call a step or ask; do that in the snippet");
}

export function callOf(step: unknown, given: unknown, run: object): Call {
  if (!isStep(step)) return refuser("call")(`it takes a step, as in call(step("chat", …), request)`);
  const { name } = step.record;
  const refuse = refuser(placeOf(name));
  let text = "";
  try {
    text = canonicalText(given);
  } catch (error) {
    refuse(`its argument must be data, but ${(error as Error).message}`);
  }
  // The attempt may come much later, when the caller has changed it.
  const argument = copyOf(given);
  return {
    rules: step,
    argument: digestOf(text),
    shares: step.quotas.map(({ limits, weigh }) =>
      shareOf({ limits, weight: weigh ? weigh(given) : 1 }, refuse),
    ),
    isForeign: false,
    async attempt(context, charge) {
      const own = step.policy.retry ? copyOf(argument) : argument;
      const work = (): unknown => step.run(own, context);
      const returned = await (inStep ? inStep.run({ run, name }, work) : work());
      return resultText(step, returned, charge, refuse);
    },
  };
}

export function foreignCallOf(call: ForeignCall): Call {
  const refuse = refuser(placeOf(call.name));
  return {
    rules: readRules(call.name, call.text, call.options),
    argument: call.argument,
    shares: call.quotas.map(({ id, limits, weight }) =>
      shareOf({ limits: { ...quota(limits as QuotaOptions).limits, id }, isCopy: true, weight }, refuse),
    ),
    isForeign: true,
    async attempt(context, charge) {
      const { saved, cost } = await call.attempt(context);
      charge(cost);
      return saved;
    },
  };
}

export function resultOf(text: string): unknown {
  return restoreVariables(text)["result"];
}

function copyOf(value: unknown): unknown {
  return typeof value === "object" ? copyVariables({ value })["value"] : value;
}

async function resultText(
  { cost, output }: Step<unknown, unknown>,
  returned: unknown,
  charge: (cost: unknown) => void,
  refuse: (message: string) => never,
): Promise<string> {
  try {
    if (cost) charge(cost(returned as never));
  } catch (error) {
    charge(error);
  }
  const checked = output ? await output["~standard"].validate(returned) : { value: returned };
  if (checked.issues) {
    const issues = checked.issues.map(({ message, path = [] }) =>
      [path.map((part) => String(typeof part === "object" ? part.key : part)).join("."), message]
        .filter(Boolean)
        .join(": "),
    );
    throw new TypeError(`its result does not fit "output": ${issues.join("; ")}`);
  }
  try {
    return saveVariables({ result: checked.value });
  } catch (error) {
    return refuse(
      `its result cannot be kept: ${messageOf((error as Error).cause ?? error).replace(/^\w+Error: /, "")}`,
    );
  }
}

function shareOf(share: Share, refuse: (message: string) => never): Share {
  const { weight, limits } = share;
  if (!(typeof weight === "number" && weight >= 0))
    refuse(`"weigh" must give a number, 0 or more, but gave ${String(weight)}`);
  if (weight > (limits.count ?? Infinity))
    refuse(`the call weighs ${weight}, more than its quota's whole count of ${limits.count}`);
  return share;
}
