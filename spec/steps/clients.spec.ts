// The errors of real clients, against a mock on this machine.
import { once } from "node:events";
import { createServer } from "node:http";
import { createOpenAI } from "@ai-sdk/openai";
import Anthropic from "@anthropic-ai/sdk";
import { HeadBucketCommand, S3Client } from "@aws-sdk/client-s3";
import { generateText } from "ai";
import axios from "axios";
import { got } from "got";
import ky from "ky";
import OpenAI from "openai";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { range, step } from "../../lib/index.ts";
import { freePort } from "../support/free-port.ts";
import { errorOf } from "./counted.ts";

let reply = { status: 0, headers: {} };
let requests = 0;
const server = createServer((request, response) => {
  requests += 1;
  request.resume();
  response.writeHead(reply.status, { "content-type": "application/json", ...reply.headers });
  response.end(JSON.stringify({ error: { message: "no", type: "refused" } }));
});
await once(server.listen(0, "127.0.0.1"), "listening");
const baseURL = `http://127.0.0.1:${server.address().port}`;
const messages = [{ role: "user", content: "hello" }];
const own = { baseURL, apiKey: "dummy", maxRetries: 0 };

const clients = {
  fetch: async () => Promise.reject(await fetch(baseURL)),
  openai: () => new OpenAI(own).chat.completions.create({ model: "m", messages }),
  anthropic: () =>
    new Anthropic({ ...own, authToken: null }).messages.create({ model: "m", max_tokens: 1, messages }),
  ai: () => generateText({ model: createOpenAI(own).chat("m"), prompt: "hello", maxRetries: 0 }),
  axios: () => axios.get(baseURL, { proxy: false }),
  got: () => got(baseURL, { retry: { limit: 0 } }),
  ky: () => ky(baseURL, { retry: 0 }),
  aws: () =>
    new S3Client({
      endpoint: baseURL,
      region: "us-east-1",
      defaultsMode: "standard",
      forcePathStyle: true,
      maxAttempts: 1,
      credentials: { accessKeyId: "dummy", secretAccessKey: "dummy" },
    }).send(new HeadBucketCommand({ Bucket: "bucket" })),
};

/** The wait that the run chose after the first attempt, if it chose one. */
async function waitAfter(client, status, headers = {}) {
  [reply, requests] = [{ status, headers }, 0];
  const request = step("request", client, { retry: { attempts: 2, delay: 1 } });
  const execution = range(1)
    .map({ v: (_, { call }) => call(request) })
    .start();
  let wait;
  execution.events$.subscribe(
    (event) => event.type === "retrying" && ((wait = event.delay), execution.cancel()),
  );
  await errorOf(execution.result);
  assert.is(requests, 1);
  return wait;
}

for (const [name, client] of Object.entries(clients)) {
  test(`${name} waits for Retry-After, and does not retry a 401`, async () => {
    assert.is(await waitAfter(client, 429, { "Retry-After": "120" }), 120_000);
    const until = await waitAfter(client, 503, {
      "Retry-After": new Date(Date.now() + 3_000_000).toUTCString(),
    });
    assert.ok(until > 2_000_000 && until <= 3_000_000, String(until));
    assert.is(await waitAfter(client, 401), undefined);
  });
}

test("fetch's hidden reason is in the message", async () => {
  const port = await freePort();
  const request = step("request", () => fetch(`http://127.0.0.1:${port}`));
  assert.match(
    (
      await errorOf(
        range(1)
          .map({ v: (_, { call }) => call(request) })
          .run(),
      )
    ).message,
    /fetch failed.*ECONNREFUSED/,
  );
});

test.after(() => (server.closeAllConnections(), server.close()));
test.run();
