import type { RunOptions } from "../options.ts";
import type { Assembly } from "../assembly.ts";
import { concurrencyOf } from "../../workflow/concurrency.ts";
import type { OpenLane } from "./lane.ts";
import { LocalLane } from "./local-lane.ts";

/** Decides where a run's lanes are: on its own thread, or on others. */
export function laneOpener(assembly: Assembly, options: RunOptions): OpenLane {
  const { graph, reporter } = assembly;
  const { threads = 1 } = options;
  if (threads === 1) return (setup) => new LocalLane(assembly, setup);
  if (![...graph.ends.keys()].some((loop) => concurrencyOf(graph, loop) > 1)) {
    reporter.warn({ message: `"threads" has no effect, since no loop has a "concurrency" above 1` });
  }
  let opener: Promise<OpenLane> | undefined;
  return (setup) => {
    opener ??= import("../threads/thread-lanes.ts").then(({ threadLanes }) => threadLanes(assembly, options));
    const lane = opener.then((open) => open(setup));
    return {
      run: async (job) => (await lane).run(job),
      close: () => lane.then((opened) => opened.close()).catch(() => {}),
    };
  };
}
