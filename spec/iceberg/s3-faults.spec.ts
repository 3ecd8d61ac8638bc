import { once } from "node:events";
import { createServer } from "node:http";
import { suite } from "uvu";
import * as assert from "uvu/assert";
import { s3Files } from "../../lib/iceberg/files/s3-files.ts";
import { rejection } from "./workflows.ts";

const test = suite("a busy S3");

/** Answers with these statuses in turn, and then with the last. 0 drops the connection. */
async function withService(statuses: number[], work: (files, cancel: () => void) => Promise<void>) {
  const server = createServer((request, response) => {
    const status = statuses.length > 1 ? statuses.shift() : statuses[0];
    if (status === 0) request.socket.destroy();
    else
      response.writeHead(status).end(status === 200 ? "kept" : "<Error><Message>Slow down</Message></Error>");
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const options = {
    endpoint: `http://127.0.0.1:${server.address().port}`,
    region: "us-east-1",
    credentials: { accessKeyId: "dummy", secretAccessKey: "dummy" },
  };
  const cancellation = new AbortController();
  try {
    await work(await s3Files("s3://bucket/run", options, cancellation.signal), () => cancellation.abort());
  } finally {
    server.close().closeAllConnections();
  }
}

test("refusals and lost connections are ridden out, beyond the SDK's three tries", () =>
  withService([503, 503, 503, 503, 200, 0, 0, 0, 0, 200], async (files) => {
    for (const _ of [1, 2]) assert.is(Buffer.from(await files.read("a")).toString(), "kept");
  }));

test("a cancel ends the waiting", () =>
  withService([503], async (files, cancel) => {
    const reading = rejection(files.read("a"));
    cancel();
    assert.match((await reading).message, `Cannot read "s3://bucket/run/a": Slow down`);
  }));

test("a service that has never answered is not waited for", () =>
  withService([0, 0, 0, 200], async (files) => {
    assert.match((await rejection(files.read("a"))).message, "Cannot read");
  }));

test.run();
