// Steps of a DBOS workflow. It has the pool's connections to spare, and no admin server or tracing.
import { DBOS } from "@dbos-inc/dbos-sdk";
import type { Lane } from "../journal/calls.ts";

export async function dbosLane(systemDatabaseUrl: string, lanes: number): Promise<Lane> {
  const double = DBOS.registerStep(async (n: number) => n * 2, { name: "double" });
  const workflow = DBOS.registerWorkflow(
    async (numbers: number[]) => {
      const doubles = [];
      for (const n of numbers) doubles.push(await double(n));
      return doubles;
    },
    { name: "lane" },
  );
  DBOS.setConfig({
    name: "bench",
    systemDatabaseUrl,
    systemDatabasePoolSize: lanes + 4,
    runAdminServer: false,
    enableOTLP: false,
    tracingEnabled: false,
    logLevel: "error",
  });
  await DBOS.launch();
  return (id, numbers) => DBOS.withNextWorkflowID(id, () => workflow(numbers));
}
