import * as assert from "uvu/assert";
import { run } from "../../../lib/index.ts";
import { rowsOf } from "../../../lib/tables/row-reader.ts";
import { failure, onBoth, THREE, until } from "./harness.ts";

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

  test("an error gives its causes, and the status and Retry-After of an HTTP client", async ({ python }) => {
    const namespace = await python.enter(`from types import SimpleNamespace as Made
from urllib.error import HTTPError
def fail(n):
  if n == 1: raise ValueError('no reply') from HTTPError('', 429, 'slow down', {'Retry-After': '7'}, None)
  error = OSError('refused')
  error.response = Made(status_code=503, headers={'retry-after': 'Wed, 21 Oct 2026 07:28:00 GMT'})
  raise error`);
    const [wrapped, held] = [
      await failure(() => python.cells("fail(1)", THREE, [{ namespace }])),
      await failure(() => python.cells("fail(2)", THREE, [{ namespace }])),
    ];
    assert.match(wrapped.message, "ValueError: no reply; caused by HTTPError: HTTP Error 429: slow down");
    assert.equal([wrapped.status, wrapped.retryAfter, wrapped.retryable], [429, "7", undefined]);
    assert.equal([held.status, held.retryAfter], [503, "Wed, 21 Oct 2026 07:28:00 GMT"]);
  });

  test("the row of each has attributes, and a failed attempt leaves no mark on it", async ({ python }) => {
    await python.close();
    const code = "p['n'] += 1\np.tags.append('b')\nassert attempt == 2\noutput = {**p, 'twice': 2 * p.n}";
    const operators = {
      rows: { type: "values", rows: [{ n: 1, tags: ["a"] }] },
      start: { type: "loopStart", input: "rows", each: { row: "p" } },
      body: { type: "script", input: "start", code, retry: { attempts: 2, delay: 0 } },
      next: { type: "map", input: "body", columns: { taken: "p.pop('n')", left: "p.n" } },
      end: { type: "loopEnd", input: "next" },
    };
    const { outputs } = await run({ operators }, { python: options });
    assert.equal(rowsOf(outputs["end"]!.batches), [{ n: 2, tags: ["a", "b"], twice: 4, taken: 1, left: 1 }]);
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
