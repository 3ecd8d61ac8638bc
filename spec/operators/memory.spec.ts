import { test } from "uvu";
import * as assert from "uvu/assert";
import { range } from "../../lib/index.ts";

const { constrainedMemory } = Object.getOwnPropertyDescriptors(process);
test.after.each(() => void Object.defineProperty(process, "constrainedMemory", constrainedMemory));

/** The flow's failure in a container that has a little more room than this process takes now. */
function failureOf(flow) {
  const limit = process.memoryUsage.rss() / 0.8 + 40 * 2 ** 20;
  process.constrainedMemory = () => limit;
  return flow.run().then(
    () => "no failure",
    (error) => error.message,
  );
}

const wide = (flow) => flow.map({ text: () => "x".repeat(10_000) });

test("a result that outgrows the machine is refused, and skip does not pass over that", async () => {
  const body = (rows) => wide(rows).sort("n");
  const flow = range(100_000).loop({ each: { rows: 100 }, onError: "skip", maxFailures: 1000, body });
  assert.match(await failureOf(flow), /outgrown this machine's \d+ MiB.*"store"/);
});

test("so is the input of an operator that holds it whole", async () => {
  assert.match(await failureOf(range(500_000_000).sort("n")), "outgrown this machine's");
});

test.run();
