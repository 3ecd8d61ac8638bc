import * as assert from "uvu/assert";
import { run } from "../../lib/index.ts";

export const js = (operators, more = {}) => ({ language: "javascript", operators, ...more });

/** A run's result as `--json` prints it. */
export async function report(workflow, options = {}) {
  return JSON.parse(JSON.stringify(await run(workflow, options)));
}

/** The error that a run rejects with, which must have this name and mention each of these. */
export async function rejection(promise, name, ...mentions) {
  const error = await promise.then(
    () => assert.unreachable(`expected a ${name}`),
    (thrown) => thrown,
  );
  assert.is(error.name, name, error.stack);
  for (const text of mentions) assert.ok(error.message.includes(text), `${text} is not in: ${error.message}`);
  return error;
}
