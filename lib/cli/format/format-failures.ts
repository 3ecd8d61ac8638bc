import type { LoopResult } from "../../index.ts";
import { counted } from "./counted.ts";
import { printable } from "./printable.ts";

type Failure = NonNullable<LoopResult["failures"]>[number];

const mostMessages = 10;
const mostIterations = 5;
const longestMessage = 200;

/** A line for each message, the commonest first, with the first iterations that had it. */
export function formatFailures(failures: readonly Failure[]): string {
  const iterationsBy = new Map<string, number[]>();
  for (const { operator, message, iteration } of failures) {
    const key = `${operator}: ${message}`;
    if (!iterationsBy.get(key)?.push(iteration)) iterationsBy.set(key, [iteration]);
  }
  const sorted = [...iterationsBy].toSorted(([, a], [, b]) => b.length - a.length);
  const lines = sorted.slice(0, mostMessages).map(([message, iterations]) => {
    const shown = message.length > longestMessage ? `${message.slice(0, longestMessage)}…` : message;
    const some = [
      ...iterations.slice(0, mostIterations),
      ...(iterations.length > mostIterations ? ["…"] : []),
    ];
    return `  ${iterations.length} × ${printable(shown)} (iteration${some.length > 1 ? "s" : ""} ${some.join(", ")})\n`;
  });
  const rest = sorted.length - lines.length;
  return (
    lines.join("") + (rest > 0 ? `  … and ${counted(rest, "more message")}; --json prints them all\n` : "")
  );
}
