import { setTimeout as sleep } from "node:timers/promises";
import type { S3ServiceException } from "@aws-sdk/client-s3";
import { WorkflowError } from "../../validation/workflow-error.ts";
import type { Files } from "./files.ts";
import type { S3Options } from "./s3-options.ts";

/** In milliseconds: how long a service that is busy or away is waited for, and the longest pause between two tries. */
const PATIENCE = 10 * 60_000;
const LONGEST_PAUSE = 20_000;
const FORBIDDEN =
  " (403). A store needs s3:GetObject, s3:PutObject and s3:DeleteObject under its prefix, and s3:ListBucket on the " +
  "bucket; without the last, a file that is merely missing is forbidden too. The credentials may also be wrong or expired.";

/** The objects under `s3://bucket/prefix`. */
export async function s3Files(
  address: string,
  options: S3Options = {},
  cancelled?: AbortSignal,
): Promise<Files> {
  const [Bucket, ...folders] = address.slice("s3://".length).split("/").filter(Boolean);
  if (!Bucket) throw new WorkflowError([{ message: `the store "${address}" names no bucket` }]);
  const location = `s3://${[Bucket, ...folders].join("/")}`;
  const prefix = folders.map((folder) => `${folder}/`).join("");
  const sdk = await loadSdk();
  const endpoint = options.endpoint ?? process.env["AWS_ENDPOINT_URL_S3"] ?? process.env["AWS_ENDPOINT_URL"];
  const client = new sdk.S3Client({
    ...options,
    forcePathStyle: options.forcePathStyle ?? endpoint !== undefined,
    // Without these, a connection that has gone silent holds the run for ever.
    requestHandler: { connectionTimeout: 10_000, socketTimeout: 60_000 },
  });

  let hasAnswered = false;

  /** A lost connection counts only once the service has answered, so that a wrong address is told at once. */
  function mayPass(error: unknown): boolean {
    const status = statusOf(error);
    // 409: another conditional write is under way, and may yet fail.
    return status === undefined ? hasAnswered : [408, 409, 429, 500, 502, 503, 504].includes(status);
  }

  async function at<T>(verb: string, path: string, work: (Key: string) => Promise<T>): Promise<T> {
    const deadline = Date.now() + PATIENCE;
    for (let pause = 100; ; pause = Math.min(2 * pause, LONGEST_PAUSE)) {
      try {
        const result = await work(prefix + path);
        hasAnswered = true;
        return result;
      } catch (cause) {
        const waits = mayPass(cause) && Date.now() < deadline;
        const jittered = pause * (0.5 + Math.random() / 2);
        if (waits && (await sleep(jittered, true, { signal: cancelled }).catch(() => false))) continue;
        const { message, code, name } = cause as NodeJS.ErrnoException;
        const advice = statusOf(cause) === 403 ? FORBIDDEN : "";
        throw new Error(`Cannot ${verb} "${location}/${path}": ${message || code || name}${advice}`, {
          cause,
        });
      }
    }
  }

  async function get(Key: string): Promise<Uint8Array | undefined> {
    const answer = await client.send(new sdk.GetObjectCommand({ Bucket, Key })).catch((error: Error) => {
      if (error.name !== "NoSuchKey") throw error;
    });
    hasAnswered = true;
    return answer?.Body?.transformToByteArray();
  }

  async function create(Key: string, Body: Uint8Array): Promise<boolean> {
    try {
      await client.send(new sdk.PutObjectCommand({ Bucket, Key, Body, IfNoneMatch: "*" }));
      return true;
    } catch (error) {
      if (statusOf(error) !== 412) throw error;
      // A request is sent again when its answer is lost, and then meets its own object.
      return Buffer.compare((await get(Key)) ?? new Uint8Array(), Body) === 0;
    }
  }

  async function list(folder: string): Promise<Map<string, number>> {
    const found = new Map<string, number>();
    for await (const { Contents = [] } of sdk.paginateListObjectsV2(
      { client },
      { Bucket, Prefix: `${folder}/` },
    )) {
      for (const { Key = "", Size = 0 } of Contents) found.set(Key.slice(prefix.length), Size);
    }
    return found;
  }

  return {
    location,
    read: (path) => at("read", path, get),
    async write(path, Body) {
      await at("write", path, (Key) => client.send(new sdk.PutObjectCommand({ Bucket, Key, Body })));
    },
    create: (path, bytes) => at("write", path, (key) => create(key, bytes)),
    list: (folder) => at("list", folder, list),
    async remove(path) {
      await at("remove", path, (Key) => client.send(new sdk.DeleteObjectCommand({ Bucket, Key })));
    },
  };
}

function statusOf(error: unknown): number | undefined {
  return (error as Partial<S3ServiceException>).$metadata?.httpStatusCode;
}

async function loadSdk(): Promise<typeof import("@aws-sdk/client-s3")> {
  try {
    return await import("@aws-sdk/client-s3");
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "ERR_MODULE_NOT_FOUND") throw error;
    throw new WorkflowError([
      { message: "a store on s3:// needs the AWS SDK: npm install @aws-sdk/client-s3" },
    ]);
  }
}
