import { homedir } from "node:os";
import { isAbsolute, join } from "node:path";

/** The user's own, never a shared temporary folder: what is kept there is code. */
export function cacheFolder(): string | undefined {
  const { XDG_CACHE_HOME, LOCALAPPDATA } = process.env;
  try {
    const usual = process.platform === "darwin" ? join("Library", "Caches") : ".cache";
    const base = XDG_CACHE_HOME || LOCALAPPDATA || join(homedir(), usual);
    return isAbsolute(base) ? join(base, "dalsegno") : undefined;
  } catch {
    // This user has no home.
    return undefined;
  }
}
