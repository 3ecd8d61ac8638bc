import type { Timeline } from "../timeline.ts";

const rank: Record<string, number> = { state: 0, data: 1, endOfChannel: 2 };

/** In each run a port gives its states, then its data, then one end marker. No DCM goes with them. */
export function* stateBeforeData({ regionRuns, workerRuns }: Timeline): Iterable<string> {
  for (const { actor, plan, region, channels, completed } of workerRuns) {
    for (const [{ to }, frames] of channels) {
      let last = 0;
      for (const { type } of frames) {
        const now = rank[type];
        if (now === undefined) yield `${actor} sent ${type} down its data channel to ${to}`;
        else if (now < last || last === 2) yield `${actor} sent ${to} ${type} too late`;
        last = now ?? last;
      }
    }
    if (!completed) continue;
    const links = region.plan.workers.flatMap(({ inputs }) =>
      inputs.filter(({ from, documents }) => from === plan.id && !documents),
    );
    const ended = [...channels.values()].filter((frames) => frames.at(-1)?.type === "endOfChannel");
    if (ended.length < links.length) yield `${actor} completed without ending each of its channels`;
  }
  for (const { observations, workers } of regionRuns) {
    const appending = new Set<string>();
    for (const seen of observations) {
      const output = workers.get(seen.actor)?.plan.output;
      if (seen.type === "storeCalled" && seen.call === "append" && seen.uri === output?.result)
        appending.add(seen.actor);
      if (seen.type !== "storeAnswered" || seen.call !== "writeState" || !appending.has(seen.actor)) continue;
      if (seen.uri === output?.state) yield `${seen.actor} wrote its states after rows`;
    }
  }
}
