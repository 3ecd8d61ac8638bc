import { concurrencyOf } from "../workflow/concurrency.ts";
import type { Assembly } from "../run/assembly.ts";
import type { RunOptions } from "../run/options.ts";
import type { OpenLanes } from "./lane.ts";
import { openLocalLanes } from "./local-lanes.ts";

/** Decides where a run's lanes are: on its own thread, or on others. */
export async function lanesOpener(assembly: Assembly, options: RunOptions): Promise<OpenLanes> {
  const { graph, reporter } = assembly;
  if ((options.threads ?? 1) > 1) {
    if ([...graph.ends.keys()].some((loop) => concurrencyOf(graph, loop) > 1)) {
      return (await import("./threads/thread-lanes.ts")).threadLanes(assembly, options);
    }
    reporter.warn({ message: `"threads" has no effect, since no loop has a "concurrency" above 1` });
  }
  return (setup) => openLocalLanes(assembly, setup);
}
