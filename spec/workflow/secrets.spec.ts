import { once } from "node:events";
import { createServer } from "node:net";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { check, range, start } from "../../lib/index.ts";
import { describeVariables } from "../../lib/inspector/trace/describe-variables.ts";
import { blank, holdSecrets, secretsIn } from "../../lib/validation/blank.ts";
import { memoryFiles, storeOn } from "../iceberg/memory-files.ts";
import { rejection } from "../support/report.ts";

const KEY = "dummy key/123";
const withKey = (count = 1) => range(count).parameters({ key: { type: "text", secret: true } });

test("passwords, query values and authorization headers are blanked, and nothing else", () => {
  for (const [text, expected = text] of [
    ["no postgres://ann:p@ss@db:5432/jobs", "no postgres://ann:***@db:5432/jobs"],
    ["GET http://a/b?key=k1&n=2&flag: 500", "GET http://a/b?key=***&n=***&flag: 500"],
    ["with url: /v1?key=k1 (Caused by x)", "with url: /v1?key=*** (Caused by x)"],
    ['"http://a?key=k1".', '"http://a?key=***".'],
    ["Authorization: Bearer k1\nHost: a", "Authorization: ***\nHost: a"],
    ['{"authorization":"Basic k1","n":1}', '{"authorization":"***","n":1}'],
    ["{'Proxy-Authorization': 'Bearer k1'}", "{'Proxy-Authorization': '***'}"],
    [String.raw`"{\"authorization\":\"k1\"}"`, String.raw`"{\"authorization\":\"***\"}"`],
    ['Authorization failed at http://a:80/b@c; did you mean "n"? x=1'],
  ] as [string, string?][]) {
    assert.is(blank(text), expected);
    assert.is(blank(expected), expected);
  }
});

test("a secret is blanked in failures, events and a trace's values, while its run lasts", async () => {
  let traced;
  const flow = withKey(2).loop({
    each: { rows: 1 },
    onError: "skip",
    body: (one) =>
      one.filter(
        ({ row, key }) => {
          traced = describeVariables({ headers: { key } });
          if (row.n === 0) return true;
          throw new Error(`no ${key}`, { cause: new Error(`/${encodeURIComponent(key)}`) });
        },
        { retry: { attempts: 2, delay: 0 } },
      ),
  });
  const execution = start(flow.failures().build(), { parameters: { key: KEY } });
  const events = [];
  execution.events$.subscribe((event) => events.push({ ...event, error: event.error?.message }));
  const result = await execution.result;
  assert.is(result.outputs.failures.get(0).failed_message, "Error: no *** (caused by: /***)");
  assert.not.match(JSON.stringify([result, events, traced]), "dummy");
  assert.is(blank(KEY), KEY);
});

test("a store gets no secret, and takes another on a resume", async () => {
  const store = storeOn(memoryFiles());
  const flow = withKey(2).loop({
    each: { rows: 1 },
    initialization: () => ({}),
    body: (one) => one.filter(({ row, key }) => row.n === 0 || key !== KEY || row.missing),
    update: (scope) => scope,
  });
  await rejection(flow.run({ store, parameters: { key: KEY } }), "RunError", "missing");
  assert.is((await flow.run({ store, parameters: { key: "another key" } })).rows.length, 2);
  const copying = withKey(2).loop({
    initialization: ({ key }) => ({ i: 0, headers: { authorization: `Bearer ${key}` } }),
    body: (one) => one,
  });
  const running = copying.run({ store: storeOn(memoryFiles()), parameters: { key: KEY } });
  await rejection(running, "RunError", '"headers" holds a secret');
});

test("a store refuses a secret within Python's bytes or a pickle, by the variable's name", async () => {
  for (const [held, key] of [
    ["key.encode()", KEY],
    ["b'1' + key.encode()", KEY],
    ["b'12' + key.encode() + b'3'", KEY],
    ["types.SimpleNamespace(key=key)", KEY],
    ["key", "dummy Schlüssel"],
  ]) {
    const flow = withKey(2).loop({
      language: "python",
      initialization: `import types\ni = 0\nheld = ${held}`,
      body: (one) => one,
    });
    const options = { store: storeOn(memoryFiles()), python: { pickle: true }, parameters: { key } };
    await rejection(flow.run(options), "RunError", '"held" holds a secret');
  }
});

test("a short secret is blanked as a whole word, and garbles no other", () => {
  const release = holdSecrets(secretsIn(["test", "e", "a.*"]));
  const blanked = blank(String.raw`the latest tests: key=test, \ntest, %20test, sk_test, a.* and abc`);
  release();
  assert.is(blanked, String.raw`the latest tests: key=***, \n***, %20***, sk_***, *** and abc`);
});

test("the last variables of a loop in a lane reach the store without their secrets", async () => {
  const store = storeOn(memoryFiles());
  const flow = withKey(2).loop({
    each: { rows: 1 },
    concurrency: 2,
    body: (one) =>
      one.loop({
        id: "inner",
        each: { rows: 1 },
        initialization: ({ key }) => ({ sent: `key ${key}` }),
        body: (same) => same,
      }),
  });
  await flow.run({ store, parameters: { key: KEY } });
  const { loops } = await flow.run({ store, parameters: { key: "another key" } });
  assert.is(loops.inner.variables.sent, "key ***");
});

test("env gives a parameter that the caller does not, ahead of its default", async () => {
  const flow = range(1)
    .parameters({ size: { type: "integer", env: "DUMMY_SIZE", default: 1 } })
    .map({ n: ({ size }) => size });
  const sizeWith = async (text, parameters = {}) => {
    process.env.DUMMY_SIZE = text;
    return (await flow.run({ parameters })).rows[0].n;
  };
  assert.equal([await sizeWith(""), await sizeWith("2"), await sizeWith("2", { size: 3 })], [1, 2, 3]);
  await rejection(sizeWith("x"), "WorkflowError", "from DUMMY_SIZE", "expected an integer");
});

test("no refusal shows a secret, and a workflow cannot hold one", async () => {
  const checked = (pin, parameters?) => check(range(1).parameters({ pin }).build(), { parameters });
  const pin = { type: "integer", secret: true };
  assert.not.match((await rejection(checked(pin, { pin: KEY }), "WorkflowError", '"pin"')).message, "dummy");
  await rejection(checked({ ...pin, default: 1 }), "WorkflowError", '"default"');
  await rejection(checked({ ...pin, env: "DUMMY_UNSET" }), "WorkflowError", "missing", "DUMMY_UNSET");
});

test("a message tells its chain of causes", async () => {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  const flow = range(1).map({ reply: () => fetch(`http://127.0.0.1:${port}`) });
  await rejection(flow.run(), "RunError", "fetch failed (caused by: connect ECONNREFUSED");
});

test.run();
