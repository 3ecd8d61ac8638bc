import type { Execution } from "../execution/execution.ts";

/** The same execution with some parts replaced. Spreading it would freeze its `status`. */
export function withParts(execution: Execution, parts: Partial<Execution>): Execution {
  const descriptors = [execution, parts].map((each) => Object.getOwnPropertyDescriptors(each));
  return Object.defineProperties({} as Execution, Object.assign({}, ...descriptors) as PropertyDescriptorMap);
}
