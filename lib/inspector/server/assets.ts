// The page's files, which the build bundles into a folder beside this one.
import { readFile } from "node:fs/promises";

export interface Reply {
  readonly status?: number;
  readonly type: string;
  readonly body: string | Uint8Array;
}

const files = new Map([
  ["/", { name: "index.html", type: "text/html" }],
  ["/page.js", { name: "page.js", type: "text/javascript" }],
  ["/page.css", { name: "page.css", type: "text/css" }],
  ["/layout-worker.js", { name: "layout-worker.js", type: "text/javascript" }],
]);

export async function asset(path: string, token: string, page: string): Promise<Reply | undefined> {
  const file = files.get(path);
  if (!file) return undefined;
  const body = await readFile(new URL(`../assets/${file.name}`, import.meta.url));
  return {
    type: file.type,
    body: path === "/" ? body.toString().replaceAll("{token}", token).replace("{page}", page) : body,
  };
}
