import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { range } from "dalsegno";

type Page = { items: { order: number }[]; next: string | null };

// A stand-in for a real service. A page may be empty without being the last.
const pages: Record<string, Page> = {
  "": { items: [{ order: 1 }, { order: 2 }], next: "k7" },
  k7: { items: [], next: "q2" },
  q2: { items: [{ order: 3 }], next: null },
};
const service = createServer((request, response) =>
  response.end(JSON.stringify(pages[request.url!.slice(1)])),
);
await once(service.listen(0, "127.0.0.1"), "listening");

const orders = range(1)
  .parameters({ address: { type: "text" } })
  .loop({
    id: "pages",
    initialization: () => ({ cursor: "" as string | null }),
    output: ({ cursor }) => ({ cursor }),
    body: (request) =>
      request.script(
        async ({ address, cursor, signal }) => {
          const response = await fetch(`${address}/${encodeURIComponent(cursor!)}`, { signal });
          if (!response.ok) throw new Error(`the service gave ${response.status}`);
          return (await response.json()) as Page;
        },
        { retry: 3, timeout: "30s" },
      ),
    resultAs: "page",
    update: ({ page }) => ({ cursor: page.get(0)!.next }),
    condition: ({ cursor }) => cursor !== null,
  })
  .script(({ table }) => table.toArray().flatMap(({ items }) => items));

const address = `http://127.0.0.1:${(service.address() as AddressInfo).port}`;
const { rows, loops } = await orders.run({ parameters: { address } }).finally(() => service.close());

console.log(JSON.stringify({ pages: loops.pages.iterations, rows }));
