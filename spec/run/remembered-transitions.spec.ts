import { test } from "uvu";
import * as assert from "uvu/assert";
import { assign, createActor, createMachine, enqueueActions, not, setup, spawnChild } from "xstate";
import { rememberTransitions } from "../../actors/remember-transitions.ts";
import { launch } from "../../lib/execution/execution.ts";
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
  const send = (delivery) => {
    messages.push(`${delivery.route.from} ${delivery.route.to} ${delivery.message.type}`);
    if (messages.length % 37 === 0) void execution.pause().then(execution.resume);
    // The usual transport gives way to promises by the time it has taken, which differs between two runs.
    setImmediate(() => delivery.deliver());
  };
  const execution = launch(workflow, options, { kernel: { transport: { send } } });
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
    initial: "only",
    states: { only: {} },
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

test("actors of one machine share its transitions, and each keeps its own context", () => {
  const seen = [];
  const machine = createMachine({
    context: ({ input }) => input,
    output: ({ context }) => context.name,
    initial: "a",
    states: {
      a: { on: { go: { target: "b", actions: ({ context }) => seen.push(context.name) } } },
      b: { on: { go: "c" } },
      c: { type: "final" },
    },
  });
  for (const name of ["one", "other"]) {
    const actor = createActor(rememberTransitions(machine), { input: { name } }).start();
    actor.send({ type: "go" });
    assert.equal([actor.getSnapshot().value, actor.getSnapshot().context], ["b", { name }]);
    actor.send({ type: "go" });
    assert.is(actor.getSnapshot().output, name);
  }
  assert.equal(seen, ["one", "other"]);
});

for (const [what, config] of Object.entries({
  enqueueActions: { on: { go: { actions: enqueueActions(() => {}) } } },
  spawnChild: { on: { go: { actions: spawnChild(createMachine({})) } } },
  "a parallel state": { type: "parallel", states: { a: {}, b: {} } },
  "an always transition": { initial: "a", states: { a: { always: "b" }, b: {} } },
  "dynamic params": { on: { go: { actions: { type: "note", params: ({ event }) => event.n } } } },
  "a guard that is no plain function": { on: { go: { guard: not(() => true) } } },
  "a wildcard event": { on: { "*": {} } },
  "nested states": { initial: "a", states: { a: { initial: "b", states: { b: {} } } } },
  "after or invoke": { initial: "a", states: { a: { after: { 5: "a" } } } },
  "an entry or exit that assigns or raises": { initial: "a", states: { a: { entry: assign({}) } } },
})) {
  test(`a machine with ${what} is refused`, () => {
    assert.throws(() => rememberTransitions(createMachine(config)), new RegExp(`since it has ${what}`));
  });
}

test.run();
