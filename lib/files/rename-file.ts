import { rename } from "node:fs/promises";
import { setTimeout as sleep } from "node:timers/promises";

/** About 2.5 s in all. */
const WAITS = [10, 20, 40, 80, 160, 320, 640, 1280];

/** Windows refuses a rename while a virus scanner, an indexer or a reader holds either file open. */
export async function renameFile(
  from: string,
  to: string,
  system: { platform: string; rename: typeof rename } = { platform: process.platform, rename },
): Promise<void> {
  for (const wait of system.platform === "win32" ? WAITS : []) {
    try {
      return await system.rename(from, to);
    } catch (error) {
      if (!["EPERM", "EACCES", "EBUSY"].includes((error as NodeJS.ErrnoException).code ?? "")) throw error;
      await sleep(wait);
    }
  }
  await system.rename(from, to);
}
