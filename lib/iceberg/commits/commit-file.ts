// A commit as bytes. The last key is a checksum of all the text before it.
import { createHash } from "node:crypto";
import type { Commit } from "./commit.ts";

const ENDING = /,"sha256":"([\da-f]{64})"\}\n$/;

export function encodeCommit(commit: Commit): Uint8Array {
  const body = JSON.stringify(commit).slice(0, -1);
  return Buffer.from(`${body},"sha256":"${sha256(body)}"}\n`);
}

export function matchesChecksum(text: string): boolean {
  const ending = ENDING.exec(text);
  return ending !== null && sha256(text.slice(0, ending.index)) === ending[1];
}

function sha256(text: string): string {
  return createHash("sha256").update(text).digest("hex");
}
