// A mock of the kind of service that enrich-rows.ts is for. GET /ID gives a customer's score, in the end.
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";

export const BROKEN = 13;
export const HANGING = 4;

export async function startService(onCall: (id: number, status: number | undefined) => void = () => {}) {
  const seen = new Set<number>();

  function statusOf(id: number): number | undefined {
    const isFirst = !seen.has(id);
    seen.add(id);
    if (id === HANGING) return undefined;
    if (id === BROKEN || (isFirst && id % 10 === 5)) return 500;
    return isFirst && id % 25 === 7 ? 429 : 200;
  }

  const server = createServer((request, response) => {
    const id = Number(request.url?.slice(1));
    const status = statusOf(id);
    onCall(id, status);
    if (status === undefined) return;
    response.writeHead(status, status === 429 ? { "Retry-After": "1" } : {});
    setTimeout(() => response.end(JSON.stringify({ score: (id * 37) % 100 })), 20);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    close: () => server.close().closeAllConnections(),
  };
}
