import { writeFileSync } from "node:fs";
import { join } from "node:path";

export async function writeSchema(staging: string): Promise<void> {
  // It loads every operator, which a build that is up to date need not wait for.
  const { workflowSchema } = await import("./workflow-schema.ts");
  writeFileSync(join(staging, "schema.json"), `${JSON.stringify(workflowSchema(), null, 2)}\n`);
}
