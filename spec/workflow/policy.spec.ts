import { test } from "uvu";
import * as assert from "uvu/assert";
import * as v from "valibot";
import { check, defineOperator, range } from "../../lib/index.ts";
import { readWorkflow } from "../../lib/workflow/read-workflow.ts";

function read(keys: object) {
  const { graph, problems } = readWorkflow({ operators: { a: { type: "range", count: 1, ...keys } } });
  return graph ? graph.nodes.get("a")!.policy : problems.map(({ message }) => message).join("\n");
}

test("a policy is in milliseconds, with its defaults filled in", () => {
  assert.is(read({}), undefined);
  assert.equal(read({ retry: 3, timeout: "1.5s", rate: { count: 2, per: "1m" } }), {
    retry: { attempts: 3, delay: 1000, factor: 2, maxDelay: 60_000 },
    timeout: 1500,
    rate: { count: 2, per: 60_000 },
  });
});

test("a default wait gives way to the one that is given", () => {
  assert.equal(read({ retry: { attempts: 2, delay: "1h" } }).retry, {
    attempts: 2,
    delay: 3_600_000,
    factor: 2,
    maxDelay: 3_600_000,
  });
  assert.equal(read({ retry: { attempts: 2, maxDelay: 5 } }).retry, {
    attempts: 2,
    delay: 5,
    factor: 2,
    maxDelay: 5,
  });
});

test("a bad one is refused by its key", () => {
  for (const [keys, message] of [
    [{ retry: 0 }, '"retry": expected >=1'],
    [{ retry: { atempts: 2 } }, 'did you mean "attempts"?'],
    [{ retry: { attempts: 2, delay: "5s", maxDelay: "1s" } }, '"maxDelay" is shorter'],
    [{ timeout: "500" }, '"timeout": expected milliseconds, or text such as'],
    [{ timeout: "0s" }, "longer than 0"],
    [{ timeout: "720h" }, "over the limit of 19 days"],
    [{ rate: { count: 5 } }, '"rate.per": it is missing'],
  ] as const)
    assert.match(read(keys), message);
});

test("a custom operator's own property wins, and it has the other keys too", () => {
  const type = defineOperator({
    type: "own",
    ports: {},
    properties: { timeout: v.string() },
    open: () => ({}),
  });
  const { graph } = readWorkflow({ operators: { a: { type, timeout: "never", retry: 1 } } });
  const { properties, policy } = graph!.nodes.get("a")!;
  assert.equal([properties, Object.keys(policy!)], [{ timeout: "never" }, ["retry"]]);
});

test("the builder's refusal names the call, where it stands, and the options that it takes", async () => {
  const flow = range(1).loop({
    body: (one) => one.limit(1, { timeout: -1 }),
    retry: 2,
    concurency: 2,
  } as never);
  const { problems, message } = await check(flow.build()).catch((error) => error);
  assert.equal(
    problems.map(({ call }) => call.replace(/ at .*policy\.spec\.\w+:\d+:\d+$/, "")),
    ["limit()", "loop()", "loop()"],
  );
  assert.match(message, `"retry"; a loop has none, so give it to an operator in the loop's body`);
  assert.match(message, 'did you mean "concurrency"?');
  assert.not.match(message, "loopEnd");
});

test.run();
