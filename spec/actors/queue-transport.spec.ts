import { test } from "uvu";
import * as assert from "uvu/assert";
import { queueTransport } from "../../actors/queue-transport.ts";
import type { Route } from "../../actors/transport.ts";

const message = { type: "proceed" } as const;
const control: Route = { from: "a", to: "b", kind: "control" };
const data: Route = { ...control, kind: "data" };

test("DCMs are delivered ahead of data, each kind in order, and never from inside send", async () => {
  const transport = queueTransport();
  const got: string[] = [];
  const all = [data, control, data, control].map(
    (route, at) =>
      new Promise((resolve) =>
        transport.send({ route, message, deliver: () => resolve(got.push(route.kind + at)) }),
      ),
  );
  assert.equal(got, []);
  await Promise.all(all);
  assert.equal(got, ["control1", "control3", "data0", "data2"]);
});

test("messages that keep sending messages neither grow the stack nor starve the timers", async () => {
  const transport = queueTransport();
  let [count, timerRan] = [0, false];
  setTimeout(() => (timerRan = true));
  await new Promise<void>((resolve) => {
    const deliver = () => {
      if (++count > 2e7 || (count > 100_000 && timerRan)) resolve();
      else transport.send({ route: control, message, deliver });
    };
    deliver();
  });
  assert.ok(timerRan);
});

test.run();
