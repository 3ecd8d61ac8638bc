import { hash } from "node:crypto";

/** 132 bits by default. */
export function digestOf(text: string, length = 22): string {
  return hash("sha256", text, "base64url").slice(0, length);
}
