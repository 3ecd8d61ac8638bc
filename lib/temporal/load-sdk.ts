import { WorkflowError } from "../validation/workflow-error.ts";

const packages = ["activity", "client", "envconfig", "worker", "workflow"].map(
  (name) => `@temporalio/${name}`,
);

/** Awaits the import of a module that needs Temporal's SDK, which is optional. */
export async function loadSdk<Module>(loading: Promise<Module>): Promise<Module> {
  try {
    return await loading;
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    if (code !== "ERR_MODULE_NOT_FOUND" || !message.includes("@temporalio/")) throw error;
    throw new WorkflowError([{ message: `this needs Temporal's SDK: npm install ${packages.join(" ")}` }]);
  }
}
