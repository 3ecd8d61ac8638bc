import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { simulate } from "../../lib/testing/index.ts";
import { dalsegno, startDalsegno } from "../support/dalsegno.ts";
import { temporaryFolder } from "../support/temporary-folder.ts";
import { nested } from "./workflows.ts";

const cwd = temporaryFolder({
  "good.json": JSON.stringify(nested()),
  "fails.json": JSON.stringify(nested("row.missing")),
  "refused.json": JSON.stringify(nested("1 +")),
});

const children: ReturnType<typeof startDalsegno>["child"][] = [];
test.after(() => children.forEach((child) => child.kill("SIGKILL")));

async function serving(...args: string[]) {
  const started = startDalsegno(args, { cwd });
  children.push(started.child);
  const url = new URL(/Inspector: (\S+)/.exec(await started.printed("Inspector: "))![1]);
  const post = (name: string, body: unknown) =>
    fetch(new URL(name + url.search, url), { method: "POST", body: JSON.stringify(body) });
  /** Given a revision, it waits for a later one. */
  const view = async (after?: number) =>
    (await post("view", { filter: { kinds: [], path: [] }, loops: [], actors: 0, after })).json();
  const interrupt = () => (started.child.kill("SIGINT"), started.finished);
  return { ...started, url, post, view, interrupt };
}

test("--inspect starts paused, prints the results, and stays up until Ctrl-C", async () => {
  const { view, post, printed, interrupt, url } = await serving("run", "--inspect", "good.json", "--json");
  // The address is told as the run starts, a moment before it has come to rest.
  let seen = await view();
  while (["running", "pausing"].includes(seen.status)) seen = await view(seen.revision);
  assert.equal([seen.status, seen.messages], ["paused", 0]);
  await post("command", { type: "resume" });
  await printed("stays up until Ctrl-C");
  assert.is((await view()).status, "completed");
  const { status, stdout } = await interrupt();
  assert.equal([status, JSON.parse(stdout).loops.inner.iterations], [130, 9]);

  const again = await serving("run", "fails.json", "--inspect", url.port);
  assert.is(again.url.port, url.port);
  await again.post("command", { type: "resume" });
  assert.match(await again.printed("stays up until Ctrl-C"), 'operator "times"');
  assert.is((await again.view()).failure.operator, "times");
  await again.interrupt();
});

test("--trace records a run, failed too, and inspect replays it, cut short too", async () => {
  assert.is((await dalsegno(["run", "fails.json", "--trace", "run.trace"], { cwd })).status, 1);
  const whole = await serving("inspect", "run.trace");
  const { title, source, failure } = await whole.view();
  assert.equal([title, source, failure.operator], ["fails.json", "trace", "times"]);
  assert.is((await whole.post("command", { type: "resume" })).status, 400);
  await whole.interrupt();

  writeFileSync(join(cwd, "cut.trace"), readFileSync(join(cwd, "run.trace")).subarray(0, -2000));
  const cut = await serving("inspect", "cut.trace");
  assert.is((await cut.view()).source, "truncatedTrace");
  assert.match((await cut.interrupt()).stderr, /warning: the trace stops after \d+ messages/);
});

test("a saved simulation replays", async () => {
  await simulate(nested(), { seed: 3, traceFile: join(cwd, "seed.trace") });
  const { view, interrupt } = await serving("inspect", "seed.trace");
  const { source, status, focus } = await view();
  assert.equal(
    [source, status, focus.loops.find(({ loop }) => loop === "inner").path],
    ["trace", "completed", [2, 2]],
  );
  await interrupt();
});

test("what cannot be inspected is refused with status 2, and nothing is served", async () => {
  const refusals = [
    [["run", "refused.json", "--inspect"], "columns.product"],
    [["run", "good.json", "--inspect", "70000"], "A port is a whole number"],
    [["run", "good.json", "--trace", "t", "--trace-limit", "0"], "--trace-limit is a number of megabytes"],
    [["run", "good.json", "--trace-limit", "5"], "--trace-limit needs --trace"],
    [["inspect", "good.json"], "it is not a trace"],
  ] as const;
  for (const [args, wanted] of refusals) {
    const { status, stderr } = await dalsegno(args, { cwd });
    assert.is(status, 2, stderr);
    assert.match(stderr, wanted);
    assert.not.match(stderr, "Inspector: ");
  }
});

test.run();
