import { test } from "uvu";
import * as assert from "uvu/assert";
import { assign, createActor, setup } from "xstate";
import { queueTransport } from "../../actors/queue-transport.ts";
import { rememberTransitions } from "../../actors/remember-transitions.ts";
import { launch } from "../../lib/run/execution.ts";
import { js } from "../support/report.ts";

const workflow = js({
  numbers: { type: "range", count: 3 },
  outer: { type: "loopStart", input: "numbers", output: "i === 1 ? [] : table" },
  inner: { type: "loopStart", input: "outer" },
  joined: { type: "join", left: "inner", right: "numbers", on: "n" },
  innerEnd: { type: "loopEnd", input: ["joined", "inner"] },
  outerEnd: { type: "loopEnd", input: "innerEnd" },
});

async function messagesOf(options) {
  const messages = [];
  const queue = queueTransport();
  const send = (delivery) => {
    messages.push(`${delivery.route.from} ${delivery.route.to} ${delivery.message.type}`);
    if (messages.length % 37 === 0) void execution.pause().then(execution.resume);
    queue.send(delivery);
  };
  const execution = launch(workflow, options, { transport: { send } });
  await execution.result;
  return messages;
}

for (const mode of ["materialized", "pipelined"]) {
  test(`actors send the same messages with and without remembered transitions, ${mode}`, async () => {
    const remembered = await messagesOf({ mode });
    assert.ok(remembered.some((message) => message.endsWith(" pause")));
    assert.equal(remembered, await messagesOf({ mode, inspect() {} }));
  });
}

test("a remembered transition sees its own event, its guard, and the latest context", () => {
  const seen = [];
  const machine = setup({}).createMachine({
    context: { sum: 0 },
    on: {
      add: { actions: assign(({ context, event }) => ({ sum: context.sum + event.n })) },
      show: {
        guard: ({ event }) => event.n > 0,
        actions: ({ context, event }) => seen.push([context.sum, event.n]),
      },
    },
  });
  const actor = createActor(rememberTransitions(machine)).start();
  for (const [type, n] of [
    ["show", 1],
    ["show", 2],
    ["show", 0],
    ["add", 5],
    ["add", 6],
    ["show", 3],
  ])
    actor.send({ type, n });
  assert.equal(seen, [
    [0, 1],
    [0, 2],
    [11, 3],
  ]);
});

test.run();
