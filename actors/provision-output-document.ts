import { andThen, type Awaitable } from "./awaitable.ts";

/** Reuses the document when asked to and it exists, and (re)creates it otherwise. Says which it did. */
export function provisionOutputDocument(
  uri: string,
  reuseExistingStorage: boolean,
  documentExists: (uri: string) => boolean,
  createDocument: (uri: string) => Awaitable<void>,
): Awaitable<"reused" | "created"> {
  if (reuseExistingStorage && documentExists(uri)) return "reused";
  return andThen(createDocument(uri), () => "created" as const);
}
