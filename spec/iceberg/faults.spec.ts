// Disks and buckets that misbehave, as they do.
import { once } from "node:events";
import { readdirSync } from "node:fs";
import { createServer, type RequestListener } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { suite } from "uvu";
import * as assert from "uvu/assert";
import { renameFile } from "../../lib/files/rename-file.ts";
import { lastCommit } from "../../lib/iceberg/commits/last-commit.ts";
import type { Files } from "../../lib/iceberg/files/files.ts";
import { localFiles } from "../../lib/iceberg/files/local-files.ts";
import { s3Files } from "../../lib/iceberg/files/s3-files.ts";
import { uriOf } from "../../lib/iceberg/table/uri-of.ts";
import { run } from "../../lib/index.ts";
import { temporaryFolder } from "../support/temporary-folder.ts";
import { type Disk, memoryFiles, storeOn } from "./memory-files.ts";
import { assertTidy, failAt, numbers, plain, rejection, visiting } from "./workflows.ts";

const test = suite("faults of disks and buckets");

test("any one changed character in a commit file is noticed", async () => {
  const disk: Disk = new Map();
  const files = memoryFiles(disk);
  await rejection(run(visiting(3, failAt(2)), { store: storeOn(files) }));
  const [path] = (await files.list("commits")).keys();
  const whole = disk.get(path!)!.bytes;
  for (let at = 0; at < whole.length - "\n".length; at++) {
    // 2 becomes 1, as in the format's number.
    disk.set(path!, {
      bytes: Uint8Array.from(whole, (byte, i) => (i === at ? byte ^ 3 : byte)),
      durable: true,
    });
    assert.match((await lastCommit(files)).damage?.message ?? "", "is damaged", `at ${at}`);
  }
});

test("a link that is there already counts as made if it holds the same bytes", async () => {
  const folder = temporaryFolder();
  const files = localFiles(folder);
  const created: boolean[] = [];
  for (const text of ["ours", "ours", "theirs"]) created.push(await files.create("a/b", Buffer.from(text)));
  assert.equal([created, readdirSync(join(folder, "a"))], [[true, true, false], ["b"]]);
});

test("a removal that fails after a commit is made up for later, or warned of at the end", async () => {
  for (const failures of [12, Infinity]) {
    const files = memoryFiles();
    let left = failures;
    const remove = (path: string) => (left-- > 0 ? Promise.reject(new Error("503")) : files.remove(path));
    const result = await run(
      visiting(12, () => {}),
      { store: storeOn({ ...files, remove }) },
    );
    assert.equal(plain(result).outputs.end, numbers(12));
    if (failures === Infinity)
      assert.match(result.warnings[0]!.message, "no longer needs are left in it. 503");
    else assert.equal([result.warnings, await assertTidy(files)], [[], undefined]);
  }
});

async function withBucket(
  listener: RequestListener,
  use: (files: Files) => Promise<void>,
  cancelled?: AbortSignal,
) {
  const server = createServer(listener).listen(0, "127.0.0.1");
  await once(server, "listening");
  const endpoint = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const credentials = { accessKeyId: "test", secretAccessKey: "test" };
  try {
    await use(await s3Files("s3://bucket/store", { endpoint, region: "us-east-1", credentials }, cancelled));
  } finally {
    server.close().closeAllConnections();
  }
}

test("a download that is cut off begins again", () => {
  let requests = 0;
  return withBucket(
    (_, response) => {
      response.writeHead(200, { "content-length": 5 });
      if (++requests < 3) response.write("wh", () => response.socket?.end());
      else response.end("whole");
    },
    async (files) => assert.equal([new TextDecoder().decode(await files.read("a")), requests], ["whole", 3]),
  );
});

/** Answers with these statuses in turn, and then with the last. 0 drops the connection. */
function answering(...statuses: number[]): RequestListener {
  return (request, response) => {
    const status = statuses.length > 1 ? statuses.shift() : statuses[0];
    if (status === 0) request.socket.destroy();
    else
      response.writeHead(status).end(status === 200 ? "kept" : "<Error><Message>Slow down</Message></Error>");
  };
}

test("a busy service and lost connections are ridden out, beyond the SDK's three tries", () =>
  withBucket(answering(503, 503, 503, 503, 200, 0, 0, 0, 0, 200), async (files) => {
    for (const _ of [1, 2]) assert.is(new TextDecoder().decode(await files.read("a")), "kept");
  }));

test("a cancelled run does not wait for a service, nor any run for one that has never answered", async () => {
  const failsWith = (reason: string) => async (files: Files) =>
    assert.match((await rejection(files.read("a"))).message, reason);
  await withBucket(answering(503, 503, 503, 200), failsWith("Slow down"), AbortSignal.abort());
  await withBucket(answering(0, 0, 0, 200), failsWith("Cannot read"));
});

test("a 403 says which rights a store needs", () =>
  withBucket(
    (_, response) =>
      response.writeHead(403).end("<Error><Code>AccessDenied</Code><Message>No</Message></Error>"),
    async (files) =>
      assert.match((await rejection(files.read("a"))).message, /store\/a": No \(403\).*ListBucket/),
  ));

test("a rename that Windows refuses for a moment is tried again, and no other", async () => {
  const attemptsOf = async (platform: string, code: string) => {
    let attempts = 0;
    const rename = async () => {
      if (++attempts < 3) throw Object.assign(new Error(code), { code });
    };
    await renameFile("a", "b", { platform, rename }).catch(() => {});
    return attempts;
  };
  const cases = [attemptsOf("win32", "EPERM"), attemptsOf("win32", "ENOENT"), attemptsOf("linux", "EPERM")];
  assert.equal(await Promise.all(cases), [3, 1, 1]);
});

test("metadata gives paths with a scheme, and a store that is made anew uses other manifest names", async () => {
  const manifestLists = new Set<string>();
  for (const disk of [new Map(), new Map()] as Disk[]) {
    await run({ operators: { one: { type: "range", count: 1 } } }, { store: storeOn(memoryFiles(disk)) });
    const [, file] = [...disk].find(([path]) => path.endsWith(".metadata.json"))!;
    const { location, snapshots } = JSON.parse(new TextDecoder().decode(file.bytes));
    assert.match(location, /^file:\/\/\/store\/tables\//);
    manifestLists.add(snapshots[0]["manifest-list"]);
  }
  assert.is(manifestLists.size, 2);
  assert.equal([uriOf("C:\\a b", "t"), uriOf("s3://b/p", "t")], ["file:///C:/a b/t", "s3://b/p/t"]);
});

test.run();
