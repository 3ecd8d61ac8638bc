import { writeSync } from "node:fs";

/** What a spec's process tells the runner. */
export type Report =
  | { readonly type: "declared" | "started" | "passed"; readonly id: number; readonly title: string }
  | { readonly type: "skipped" | "hookFailed"; readonly title: string }
  | { readonly type: "imported" | "finished" };

/** Writes at once, on a pipe of its own, so that neither a sudden exit nor a test's output hides it. */
export function report(message: Report): void {
  writeSync(3, `${JSON.stringify(message)}\n`);
}
