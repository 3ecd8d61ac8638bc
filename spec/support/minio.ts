// A MinIO server of a spec's own, on loopback. Get its path from `withPrograms(suite, ["minio"])`.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { CreateBucketCommand, S3Client } from "@aws-sdk/client-s3";
import { freePort } from "./free-port.ts";
import { temporaryFolder } from "./temporary-folder.ts";

const credentials = { accessKeyId: "dalsegno-test", secretAccessKey: "dalsegno-test-secret" };
const region = "us-east-1";
const bucket = "stores";

export type Minio = Awaited<ReturnType<typeof startMinio>>;

export async function startMinio(program: string) {
  const folder = temporaryFolder();
  const address = `127.0.0.1:${await freePort()}`;
  const endpoint = `http://${address}`;
  /** For child processes, and this one. With these an SDK looks nowhere else, for anything. */
  const env = {
    AWS_ACCESS_KEY_ID: credentials.accessKeyId,
    AWS_SECRET_ACCESS_KEY: credentials.secretAccessKey,
    AWS_REGION: region,
    AWS_ENDPOINT_URL: endpoint,
    AWS_ENDPOINT_URL_S3: endpoint,
    AWS_EC2_METADATA_DISABLED: "true",
    AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED: "true",
    AWS_CONFIG_FILE: join(folder, "no-config"),
    AWS_SHARED_CREDENTIALS_FILE: join(folder, "no-credentials"),
  };
  Object.assign(process.env, env);
  for (const name of ["AWS_PROFILE", "AWS_SESSION_TOKEN"]) delete process.env[name];

  const server = spawn(program, ["server", "--quiet", "--address", address, join(folder, "data")], {
    env: {
      PATH: process.env.PATH,
      HOME: folder,
      MINIO_ROOT_USER: credentials.accessKeyId,
      MINIO_ROOT_PASSWORD: credentials.secretAccessKey,
      MINIO_BROWSER: "off",
      MINIO_UPDATE: "off",
      MINIO_CALLHOME_ENABLE: "off",
      // Keeps it from reserving gigabytes, and lets it use a folder on the system's disk.
      MINIO_CI_CD: "on",
    },
    stdio: ["ignore", "ignore", "pipe"],
  });
  let log = "";
  server.stderr.on("data", (text) => (log += text));
  const closed = once(server, "close");
  const kill = () => server.kill("SIGKILL");
  process.once("exit", kill);

  const s3 = { endpoint, region, credentials };
  const client = new S3Client({ ...s3, forcePathStyle: true, maxAttempts: 1 });
  for (const deadline = Date.now() + 60_000; ; await sleep(100)) {
    const error = await client.send(new CreateBucketCommand({ Bucket: bucket })).then(
      () => undefined,
      (thrown) => thrown,
    );
    if (!error) break;
    if (server.exitCode === null && Date.now() < deadline) continue;
    kill();
    throw new Error(`MinIO did not start: ${error.message}\n${log}`);
  }
  client.destroy();

  let stores = 0;
  return {
    /** The `s3` option of `icebergStore`. */
    s3,
    env,
    /** An `s3://` address that nothing has used. */
    newLocation: () => `s3://${bucket}/store-${++stores}`,
    async stop() {
      kill();
      await closed;
    },
  };
}
