// Stands in for uvu in a spec's process, and reports each test: uvu itself keeps only totals.
import * as uvu from "uvu";
import { report } from "./report.ts";

let declared = 0;

export function suite<Context>(name = "", context?: Context): uvu.Test<Context> {
  type Callback = uvu.Callback<Context>;
  const real = uvu.suite(name, context);
  const fullTitle = (title: string) => (name ? `${name}: ${title}` : title);

  const watchTests = (add: (title: string, body: Callback) => void) => (title: string, body: Callback) => {
    const test = { id: declared++, title: fullTitle(title) };
    report({ type: "declared", ...test });
    add(title, async (state) => {
      report({ type: "started", ...test });
      await body(state);
      report({ type: "passed", ...test });
    });
  };

  // uvu swallows the error of a `before` hook, runs no test, and exits with 0.
  const watchHooks = (kind: string, add: (hook: Callback) => void) => (hook: Callback) =>
    add(async (state) => {
      try {
        await hook(state);
      } catch (error) {
        console.error(error);
        report({ type: "hookFailed", title: fullTitle(`${kind} hook`) });
        throw error;
      }
    });

  const hooks = (kind: "before" | "after") =>
    Object.assign(watchHooks(kind, real[kind]), {
      each: watchHooks(`${kind}.each`, (hook) => real[kind].each(hook)),
    });

  return Object.assign(watchTests(real), {
    only: watchTests((title, body) => real.only(title, body)),
    skip: (title = "") => report({ type: "skipped", title: fullTitle(title) }),
    before: hooks("before"),
    after: hooks("after"),
    run: () => real.run(),
  });
}

export const test = suite();
