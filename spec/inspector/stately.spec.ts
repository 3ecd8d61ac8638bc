import { createInspector } from "@statelyai/inspect";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { run } from "../../lib/index.ts";
import { nested } from "./workflows.ts";

test("@statelyai/inspect sees every actor by a readable id, and can serialise what it is told", async () => {
  const sent: string[] = [];
  // An adapter of our own: the package's others open its hosted page or its server.
  const { inspect } = createInspector({ send: (event) => void sent.push(JSON.stringify(event)) });
  const result = await run(nested(), { inspect });
  assert.is(result.outputs.outerEnd.numRows, 9);

  const hasEnded = () =>
    sent.some((text) => text.includes('"value":"completed"') && text.includes('"status":"done"'));
  // Its delivery is deferred.
  for (let turn = 0; turn < 1000 && !hasEnded(); turn++)
    await new Promise((resolve) => setTimeout(resolve, 5));
  const events = sent.map((text) => JSON.parse(text));
  const actors = events.filter(({ type }) => type === "@xstate.actor");
  const names = actors.map(({ name }) => name);
  for (const name of ["controller", "coordinator:1", "worker:times"])
    assert.ok(names.includes(name), `${name} in ${names.join()}`);

  const controller = actors.find(({ name }) => name === "controller");
  assert.ok("readingLoopState" in JSON.parse(controller.definition).states);
  const snapshots = events.filter(
    ({ type, sessionId }) => type === "@xstate.snapshot" && sessionId === controller.sessionId,
  );
  assert.is(snapshots.at(-1).snapshot.value, "completed");
  assert.is(
    events.filter(({ type, event }) => type === "@xstate.event" && event.type === "jumpToOperatorRegion")
      .length,
    8,
  );
});

test.run();
