// curl 'http://127.0.0.1:8000/?start=27'
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { pipeline } from "node:stream/promises";
import { setTimeout } from "node:timers/promises";
import { range, WorkflowError } from "dalsegno";

// The Collatz sequence, at a step every 20 ms. From a negative number it never ends.
const steps = range(1)
  .parameters({ start: { type: "integer" } })
  .loop({
    initialization: ({ start }) => ({ n: start }),
    output: ({ n }) => ({ n }),
    body: (step) =>
      step.map({
        next: ({ row, signal }) => setTimeout(20, row.n % 2 ? 3 * row.n + 1 : row.n / 2, { signal }),
      }),
    resultAs: "step",
    update: ({ step }) => ({ n: step.get(0)!.next }),
    condition: ({ n }) => n !== 1,
    collect: "none",
    maxIterations: null,
  });

const server = createServer((request, response) => {
  const start = Number(new URL(request.url!, "http://localhost").searchParams.get("start") ?? NaN);
  const execution = steps.start({ parameters: { start } });
  response.on("close", execution.cancel);

  async function* lines() {
    try {
      for await (const { table } of execution.stream())
        for (const row of table) yield `${JSON.stringify(row)}\n`;
    } catch (error) {
      if (!(error instanceof WorkflowError)) throw error;
      response.statusCode = 400;
      yield `${error.message}\n`;
    }
  }

  // A slow client holds the loop back. Any other failure breaks the connection, so the client can tell.
  pipeline(lines, response).catch(() => {});
  execution.result.then(
    () => console.log(`${start}: done`),
    (error: Error) => console.log(`${start}: ${error.message}`),
  );
});

server.listen(Number(process.env["PORT"] ?? 8000), "127.0.0.1", () =>
  console.log(`http://127.0.0.1:${(server.address() as AddressInfo).port}`),
);
