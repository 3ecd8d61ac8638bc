import * as assert from "uvu/assert";
import { isFatal } from "../../../actors/fatal.ts";
import { run } from "../../../lib/index.ts";
import { rowsOf } from "../../../lib/tables/row-reader.ts";
import { failure, onBoth, onCpython, THREE, until } from "./harness.ts";

function attempt(number = 1) {
  const controller = new AbortController();
  const waits: string[] = [];
  const suspendTimeout = () => (waits.push("queued"), () => void waits.push("its turn"));
  return { controller, waits, layer: { attempt: { number, signal: controller.signal, suspendTimeout } } };
}

for (const { test, options } of onBoth("attempts")) {
  test("a snippet reads attempt, unless a variable has that name", async ({ python }) => {
    const { layer } = attempt(3);
    assert.equal(await python.cells("attempt + row.n", THREE, [layer]), [4, 5, 6]);
    assert.equal(await python.cells("attempt", THREE, [layer, { values: { attempt: 9 } }]), [9, 9, 9]);
  });

  test("an error gives its row and its advice on retrying", async ({ python }) => {
    const namespace = await python.enter(
      "class Busy(Exception):\n  retryable, retry_after = False, 1.5\ndef call(n):\n  if n == 3: raise Busy('later')",
    );
    for (const source of ["call(row.n)", "call(row.to_dict()['n'])"]) {
      const { message, row, retryable, retryAfter } = await failure(() =>
        python.cells(source, THREE, [{ namespace }]),
      );
      assert.match(message, "Busy: later");
      assert.equal([row, retryable, retryAfter], [2, false, 1500]);
    }
  });

  test("an abort stops the call, and keeps the variables and the calls behind it", async ({ python }) => {
    const namespace = await python.enter("i = 1");
    for (const hang of ["while True: pass", "import time; time.sleep(600)"]) {
      const [hung, dropped, next] = [attempt(), attempt(), attempt()];
      python.printed = "";
      const source = `try:\n  print('started')\n  exec(${JSON.stringify(hang)})\nexcept Exception: pass\nfinally: print('ended')`;
      const stopped = failure(() => python.script(source, THREE, [hung.layer]));
      const never = failure(() => python.script("print('dropped')", THREE, [dropped.layer]));
      const behind = python.script("output = {'i': i}", THREE, [next.layer, { namespace }]);
      await until(() => python.printed !== "");
      assert.equal(next.waits, ["queued"]);
      dropped.controller.abort(new Error("skipped"));
      assert.is((await never).message, "skipped");
      hung.controller.abort(new Error("too slow"));
      assert.is((await stopped).message, "too slow");
      assert.equal(rowsOf((await behind).batches), [{ i: 1 }]);
      assert.equal([python.printed, next.waits], ["started\nended\n", ["queued", "its turn"]]);
    }
  });

  test("a timeout is followed by another attempt in the same loop", async ({ python }) => {
    await python.close();
    const code = "import time\nif i == 1 and attempt == 1: time.sleep(600)\noutput = {'i': i}";
    const operators = {
      numbers: { type: "range", count: 3 },
      start: { type: "loopStart", input: "numbers", initialization: "i = 0" },
      slow: { type: "script", input: "start", code, timeout: "1s", retry: { attempts: 9, delay: 0 } },
      end: { type: "loopEnd", input: "slow" },
    };
    const { outputs } = await run({ operators }, { python: options });
    assert.equal(rowsOf(outputs["end"]!.batches), [{ i: 0 }, { i: 1 }, { i: 2 }]);
  });

  test.run();
}

const { test } = onCpython("a failed interrupt");

test("it ends the interpreter, with an error that is never retried", async ({ python }) => {
  const { controller, layer } = attempt();
  const source =
    "import signal, time\nsignal.signal(signal.SIGUSR1, signal.SIG_IGN)\nprint(1)\ntime.sleep(600)";
  const stopped = failure(() => python.script(source, THREE, [layer]));
  await until(() => python.printed !== "");
  controller.abort();
  assert.match((await stopped).message, "could not be interrupted");
  assert.ok(isFatal(await stopped));
});

test.run();
