// A token is a digest of the question, after a shorter one of its job if it has one.
import sha256 from "fast-sha256";
import { restoreVariables, saveForShow } from "../../snippets/javascript/saved-variables.ts";
import { canonicalText } from "../../steps/digest.ts";
import type { Shown } from "./asking.ts";

const DIGITS = 32;

/** The first half of SHA-256, in hex. */
function digest(text: string): string {
  const bytes = sha256.hash(new TextEncoder().encode(text)).subarray(0, DIGITS / 2);
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
}

export function tokenOf({ id, columns, rows }: Shown, job: string | undefined): string {
  // Rows from another thread or an earlier run have been saved, and must give the same token.
  return tokenIn(job, digest(canonicalText([id, columns, restoreVariables(saveForShow({ rows }))])));
}

/** The token of the same question in this job. */
export function tokenIn(job: string | undefined, token: string): string {
  return (job === undefined ? "" : digest(job).slice(0, 16)) + token.slice(-DIGITS);
}

/** That of the question which a retry puts in place of one that has expired. */
export function tokenAfter(expired: string): string {
  return expired.slice(0, -DIGITS) + digest(expired.slice(-DIGITS));
}
