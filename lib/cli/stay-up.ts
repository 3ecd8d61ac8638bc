import { once } from "node:events";
import { terminal } from "./terminal.ts";

/** Keeps the inspector's page up until Ctrl-C. */
export async function stayUp(served: { close(): Promise<void> }, signal: AbortSignal): Promise<void> {
  if (!signal.aborted) {
    terminal.err("The inspector stays up until Ctrl-C.\n");
    await once(signal, "abort");
  }
  await served.close();
}
