import { setTimeout as sleep } from "node:timers/promises";
import type { S3ServiceException } from "@aws-sdk/client-s3";
import { WorkflowError } from "../../validation/workflow-error.ts";
import type { Files } from "./files.ts";
import type { S3Options } from "./s3-options.ts";

const RETRIES = 5;
const FORBIDDEN =
  " (403). A store needs s3:GetObject, s3:PutObject and s3:DeleteObject under its prefix, and s3:ListBucket on the " +
  "bucket; without the last, a file that is merely missing is forbidden too. The credentials may also be wrong or expired.";

/** The objects under `s3://bucket/prefix`. */
export async function s3Files(address: string, options: S3Options = {}): Promise<Files> {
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

  async function at<T>(verb: string, path: string, work: (Key: string) => Promise<T>): Promise<T> {
    try {
      return await work(prefix + path);
    } catch (cause) {
      const { message, code, name } = cause as NodeJS.ErrnoException;
      const advice = statusOf(cause) === 403 ? FORBIDDEN : "";
      throw new Error(`Cannot ${verb} "${location}/${path}": ${message || code || name}${advice}`, { cause });
    }
  }

  async function get(Key: string): Promise<Uint8Array | undefined> {
    for (let attempt = 0; ; attempt++) {
      const answer = await client.send(new sdk.GetObjectCommand({ Bucket, Key })).catch((error: Error) => {
        if (error.name !== "NoSuchKey") throw error;
      });
      try {
        return await answer?.Body?.transformToByteArray();
      } catch (error) {
        // The SDK retries a request, but not the download that follows its answer.
        if (attempt === RETRIES) throw error;
        await backOff(attempt);
      }
    }
  }

  async function create(Key: string, Body: Uint8Array): Promise<boolean> {
    for (let attempt = 0; ; attempt++) {
      try {
        await client.send(new sdk.PutObjectCommand({ Bucket, Key, Body, IfNoneMatch: "*" }));
        return true;
      } catch (error) {
        const status = statusOf(error);
        // The SDK sends a request again when its answer is lost, and then meets its own object.
        if (status === 412) return Buffer.compare((await get(Key)) ?? new Uint8Array(), Body) === 0;
        // 409: another conditional write is under way, and may yet fail.
        if (status !== 409 || attempt === RETRIES) throw error;
        await backOff(attempt);
      }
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

function backOff(attempt: number): Promise<void> {
  return sleep(50 * 2 ** attempt);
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
