import type { RunOptions } from "../options.ts";
import type { Setting } from "../setting.ts";
import { concurrencyOf } from "../../workflow/concurrency.ts";
import type { OpenLane } from "./lane.ts";
import { LocalLane } from "./local-lane.ts";

/** Decides where a run's lanes are: with its instruments, on its own thread, or on others. */
export function laneOpener(setting: Setting, options: RunOptions): OpenLane {
  const own = ownLanes(setting, options);
  return (setup) => setting.instruments.openLane?.(setup) ?? own(setup);
}

function ownLanes(setting: Setting, options: RunOptions): OpenLane {
  const { graph, services } = setting;
  const { threads = 1 } = options;
  if (threads === 1) return (setup) => new LocalLane(setting, setup);
  if (![...graph.ends.keys()].some((loop) => concurrencyOf(graph, loop) > 1)) {
    services.warn({ message: `"threads" has no effect, since no loop has a "concurrency" above 1` });
  }
  let opener: Promise<OpenLane> | undefined;
  return (setup) => {
    opener ??= import("../threads/thread-lanes.ts").then(({ threadLanes }) => threadLanes(setting, options));
    const lane = opener.then((open) => open(setup));
    return {
      run: async (job) => (await lane).run(job),
      close: () => lane.then((opened) => opened.close()).catch(() => {}),
    };
  };
}
