// Adds a score to each of 100 customers, from a service that throttles, fails and hangs. Stop it at any point and
// run it again: it goes on from its store, and repeats only the calls that were under way.
import { outputs, range } from "dalsegno";
import { icebergStore } from "dalsegno/iceberg";
import { startService } from "./flaky-service.ts";

const given = process.env["SERVICE_URL"];
const service = given ? { url: given, close() {} } : await startService();

async function scoreOf(id: number, signal: AbortSignal): Promise<number> {
  const response = await fetch(`${service.url}/${id}`, { signal });
  if (response.ok) return ((await response.json()) as { score: number }).score;
  const seconds = response.headers.get("Retry-After");
  const error = new Error(`the service answered ${response.status}`);
  throw Object.assign(error, { retryAfter: seconds ? Number(seconds) * 1000 : undefined });
}

const scored = range(100)
  .select({ id: "n" })
  .loop({
    each: { rows: 1 },
    concurrency: 8,
    onError: "skip",
    maxFailures: 5,
    body: (customer) =>
      customer.map(
        { score: ({ row, signal }) => scoreOf(row.id, signal) },
        { id: "call", retry: { attempts: 3, delay: "100ms" }, timeout: "2s", rate: { count: 50, per: "1s" } },
      ),
  });

const { rows } = await outputs({
  scored: scored.write("out/scored.csv"),
  failed: scored.failures().write("out/failed.csv"),
})
  .run({ store: icebergStore("out/enrich-store", { commitEvery: 0 }) })
  .finally(service.close);

console.log(`${rows.scored.length} customers are in out/scored.csv. These are not:`);
console.table(rows.failed);
