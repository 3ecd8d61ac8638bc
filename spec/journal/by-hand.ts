// Plays a run's part against a journal, call by call.
import * as assert from "uvu/assert";

export async function begin(journal, job = "job", more = {}) {
  const heard = { cancels: 0, answers: [], lost: [] };
  const open = await journal.begin({
    job,
    budget: undefined,
    onCancel: () => heard.cancels++,
    onAnswer: (token) => heard.answers.push(token),
    onLost: (error) => heard.lost.push(error.message),
    ...more,
  });
  const take = (argument, place, rest = {}) =>
    open.take({ step: "s", version: "1", argument, place, attempt: 1, ...rest });
  return {
    open,
    heard,
    take,
    /** Makes a call that must be new, and gives its key. */
    async make(argument, place, result, { cost = 0, ...rest } = {}) {
      const { ticket, key } = await take(argument, place, rest);
      assert.type(key, "string", `the call at ${place} is not new`);
      await open.keep(ticket, result, cost);
      return key;
    },
    reuse: async (...call) => (await take(...call)).result,
    end: (status = "interrupted") => open.end({ status, rows: () => undefined, error: "it broke" }),
  };
}

/** Gives the error. */
export async function refused(work, text, code?) {
  const error = await Promise.resolve()
    .then(() => (typeof work === "function" ? work() : work))
    .then(
      () => assert.unreachable(`it was not refused with: ${text}`),
      (thrown) => thrown,
    );
  assert.match(error.message, text, error.stack);
  if (code) assert.is(error.code, code);
  return error;
}

export async function until(find) {
  for (const deadline = Date.now() + 90_000; Date.now() < deadline;) {
    const found = await find();
    if (found) return found;
    await new Promise((resolve) => setTimeout(resolve, 20));
  }
  throw new Error(`it never came to be: ${find}`);
}
