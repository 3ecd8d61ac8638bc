import { once } from "node:events";
import { type OutgoingHttpHeaders, request } from "node:http";
import { connect } from "node:net";
import { join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { inspect, type Inspector, replay } from "dalsegno/inspector";
import { counting, nested } from "./workflows.ts";

const inspectors: Inspector[] = [];
test.after.each(async () => {
  await Promise.all(inspectors.splice(0).map(({ close }) => close()));
});

async function open(workflow = nested(), options = {}) {
  const inspector = await inspect(workflow, { announce() {}, ...options });
  inspectors.push(inspector);
  const { port, search } = new URL(inspector.url);

  async function ask(
    path: string,
    {
      headers = {},
      body,
      token = search,
    }: { headers?: OutgoingHttpHeaders; body?: unknown; token?: string } = {},
  ) {
    const method = body === undefined ? "GET" : "POST";
    const sent = request({ host: "127.0.0.1", port, path: path + token, method, headers });
    const [response] = await once(
      sent.end(typeof body === "string" ? body : JSON.stringify(body)),
      "response",
    );
    return {
      status: response.statusCode,
      headers: response.headers,
      text: (await response.toArray()).join(""),
    };
  }
  return { ...inspector, port: Number(port), search, ask };
}

const query = { filter: { kinds: ["control"], path: [] }, loops: [], actors: 0 };

test("it announces a URL on 127.0.0.1 with a token of its own, and starts paused", async () => {
  const announced: string[] = [];
  const [first, second] = [await open(nested(), { announce: (url) => announced.push(url) }), await open()];
  assert.equal(announced, [first.url]);
  assert.match(first.url, /^http:\/\/127\.0\.0\.1:\d+\/\?token=[0-9a-f]{32}$/);
  assert.is.not(first.search, second.search);
  const { status, messages } = JSON.parse((await first.ask("/view", { body: query })).text);
  assert.equal([status, messages], ["paused", 0]);
});

test("it listens on 127.0.0.1 only", async () => {
  // A replay's server is the same as a live run's, but on this thread, where its socket can be seen.
  const { close } = await replay(join(import.meta.dirname, "fixtures/version-1.trace.gz"), { announce() {} });
  const listening = Reflect.get(process, "_getActiveHandles")().filter((handle) => handle.listening);
  const addresses = listening.map((server) => server.address().address);
  await close();
  assert.equal(addresses, ["127.0.0.1"]);
});

test("nothing is served or done without the token, or for a foreign Host or Origin", async () => {
  const { ask, port } = await open();
  const wrongs = [
    { token: "" },
    { token: `?token=${"0".repeat(32)}` },
    { headers: { host: `other.test:${port}` } },
    { headers: { host: `127.0.0.1.other.test:${port}` } },
    { headers: { origin: "http://other.test" } },
    { headers: { origin: `http://127.0.0.1:${port + 1}` } },
    { headers: { origin: "null" } },
  ];
  for (const wrong of wrongs) {
    for (const [path, body] of [
      ["/"],
      ["/page.js"],
      ["/view", query],
      ["/command", { type: "cancel" }],
      ["/command", { type: "setBreakpoints", breakpoints: [{ loop: "inner", when: "true" }] }],
      ["/command", { type: "setVariable", loop: "inner", name: "i", json: "1" }],
      ["/command", { type: "answer", token: "review", fields: [] }],
    ] as const) {
      assert.is((await ask(path, { ...wrong, body })).status, 403, `${path} ${JSON.stringify(wrong)}`);
    }
  }
  assert.is(JSON.parse((await ask("/view", { body: query })).text).status, "paused");
  const page = await ask("/", { headers: { host: `localhost:${port}`, origin: `http://localhost:${port}` } });
  assert.is(page.status, 200);
  assert.match(page.headers["content-security-policy"], "default-src 'none'");
});

test("a request that makes no sense is refused, and the run goes on", async () => {
  const { ask, execution } = await open();
  assert.is((await ask("/view", { body: "{" })).status, 400);
  assert.is((await ask("/command", { body: { type: "explode" } })).status, 400);
  assert.is((await ask("/command", { body: { type: "step", loop: "x" } })).text, 'There is no loop "x".');
  assert.is((await ask("/index.js")).status, 404);
  await ask("/command", { body: { type: "resume" } });
  assert.is((await execution.result).outputs.outerEnd.numRows, 9);
});

test("a page that asks and never reads does not hold the run up, and the server outlasts the run", async () => {
  const { port, search, execution, ask } = await open(counting(1000));
  const socket = connect(port, "127.0.0.1")
    .pause()
    .on("error", () => {});
  socket.write(`GET /layout-worker.js${search} HTTP/1.1\r\nHost: 127.0.0.1\r\n\r\n`.repeat(10));
  await ask("/command", { body: { type: "resume" } });
  assert.is((await execution.result).loops.start.iterations, 1000);
  assert.is(JSON.parse((await ask("/view", { body: query })).text).status, "completed");
  socket.destroy();
});

test("a port in use, a bad option and a refused workflow each say so, and leave the port free", async () => {
  const { port, close } = await open();
  const failure = (workflow, options) =>
    inspect(workflow, options).then(
      () => assert.unreachable("it started"),
      (error) => error,
    );
  assert.match((await failure(nested(), { port })).message, `cannot listen on port ${port}: it is in use`);
  assert.match((await failure(nested(), { port: 70_000 })).message, "from 0 to 65535");
  assert.match((await failure(nested(), { historyMegabytes: 0 })).message, "must be a number above 0");
  await close();
  assert.is((await failure(nested("1 +"), { port })).name, "WorkflowError");
  assert.is((await open(nested(), { port })).port, port);
});

test("closing cancels a run that is still going", async () => {
  const { close, execution } = await open();
  await close();
  assert.is((await execution.result.catch((error) => error)).name, "AbortError");
});

test.run();
