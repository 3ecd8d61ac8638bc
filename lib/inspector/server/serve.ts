import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { blank } from "../../validation/blank.ts";
import { asset, type Reply } from "./assets.ts";
import { refusal } from "./refusal.ts";

/** Each is given a request's JSON, and throws to refuse it. */
export interface Subject {
  readonly page: "run" | "journal";
  view(query: unknown, isWanted: () => boolean): Promise<unknown>;
  command(command: unknown): Promise<void>;
}

export interface Served {
  /** With the token, without which nothing is served. */
  readonly url: string;
  /** Stops serving, and frees the port. */
  readonly close: () => Promise<void>;
}

const LARGEST_REQUEST = 1 << 20;

const headers = {
  "cache-control": "no-store",
  "content-security-policy":
    "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src data:; font-src data:; " +
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
  "cross-origin-resource-policy": "same-origin",
  "referrer-policy": "same-origin",
  "x-content-type-options": "nosniff",
};

export async function serve(subject: Subject, port: number): Promise<Served> {
  const token = randomBytes(16).toString("hex");
  const server = createServer((request, response) => {
    void answer(request, response, subject, token)
      .catch((error: Error) => plain(400, blank(error.message)))
      .then(({ status = 200, type, body }) =>
        response.writeHead(status, { ...headers, "content-type": `${type}; charset=utf-8` }).end(body),
      );
  });
  await once(server.listen(port, "127.0.0.1"), "listening").catch((cause: NodeJS.ErrnoException) => {
    const reason = cause.code === "EADDRINUSE" ? "it is in use; give another, or none" : cause.message;
    throw new Error(`The inspector cannot listen on port ${port}: ${reason}`, { cause });
  });
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/?token=${token}`,
    close: () =>
      new Promise((resolve) => {
        server.close(() => resolve());
        server.closeAllConnections();
      }),
  };
}

async function answer(
  request: IncomingMessage,
  response: ServerResponse,
  subject: Subject,
  token: string,
): Promise<Reply> {
  const url = new URL(request.url ?? "/", "http://127.0.0.1");
  const reason = refusal(request.headers, url, token);
  if (reason) return plain(403, reason);

  if (request.method === "POST" && url.pathname === "/view") {
    const view = await subject.view(await readJson(request), () => !response.destroyed);
    return { type: "application/json", body: JSON.stringify(view ?? null) };
  }
  if (request.method === "POST" && url.pathname === "/command") {
    await subject.command(await readJson(request));
    return plain(204, "");
  }
  const file = request.method === "GET" ? await asset(url.pathname, token, subject.page) : undefined;
  return file ?? plain(404, "The inspector has no such page.");
}

async function readJson(request: IncomingMessage): Promise<unknown> {
  let text = "";
  for await (const piece of request.setEncoding("utf8")) {
    text += piece as string;
    if (text.length > LARGEST_REQUEST) throw new Error("The request is too large.");
  }
  return JSON.parse(text);
}

function plain(status: number, body: string): Reply {
  return { status, type: "text/plain", body };
}
