// The store on S3, with one worker in this process and one in another.
import * as assert from "uvu/assert";
import { listTables } from "../../../lib/iceberg/index.ts";
import { openFiles } from "../../../lib/iceberg/files/open-files.ts";
import { startWorker } from "../../../lib/temporal/index.ts";
import { type Minio, startMinio } from "../../support/minio.ts";
import { withPrograms } from "../../support/programs.ts";
import { probe, until } from "../probe.ts";
import { begin, historiesOf, temporal, test } from "./cluster.ts";

const { test: withMinio, paths } = withPrograms(test, ["minio"]);
let minio: Minio | undefined;

test.after(() => minio?.stop());

withMinio("a run on S3 outlives a killed worker, and no credential reaches Temporal", async () => {
  minio = await startMinio(paths.minio);
  const loop = probe(20, 9);
  const options = { address: temporal.address, taskQueue: "on-s3", s3: minio.s3 };
  const store = minio.newLocation();
  const victim = await temporal.startWorker(["--task-queue", "on-s3"], minio.env);
  const { result, notices } = begin({ ...loop, store }, options);
  await Promise.race([result, loop.holder()]);
  victim.child.kill("SIGKILL");
  await victim.finished;

  const worker = await startWorker({ ...options, slots: 2 });
  const retried = until(() => notices().includes("retry")).finally(loop.release);
  const [done] = await Promise.all([result, retried]).finally(worker.stop);
  const { outputs, operators } = JSON.parse(JSON.stringify(done));
  assert.equal(operators.body, { runs: 20 });
  assert.equal(
    outputs.end.map(({ i }) => i),
    loop.everyIteration,
  );
  assert.ok(outputs.end.some(({ pid }) => pid === victim.child.pid));
  assert.is(outputs.end[9].pid, process.pid);
  assert.is((await listTables(store, { s3: minio.s3 })).finished, true);
  assert.is((await (await openFiles(store, minio.s3)).list("temporal/loops")).size, 0);

  const payloads = await historiesOf(store);
  assert.match(payloads, store);
  assert.not.match(payloads, minio.s3.credentials.secretAccessKey);
});
