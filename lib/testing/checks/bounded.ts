import type { Route } from "../../../actors/transport.ts";
import { abandonedFrames, type Timeline } from "../timeline.ts";

/** No data channel has more frames on their way than it holds. */
export function* bounded(timeline: Timeline): Iterable<string> {
  const abandoned = abandonedFrames(timeline);
  const onTheirWay = new Map<Route, number>();
  let capacity = Infinity;
  for (const seen of timeline.trace) {
    if (seen.type === "planned") capacity = seen.channelCapacity;
    if ((seen.type !== "sent" && seen.type !== "delivered") || seen.route.kind !== "data") continue;
    if (abandoned.has(seen.message)) continue;
    const { route } = seen;
    const count = (onTheirWay.get(route) ?? 0) + (seen.type === "sent" ? 1 : -1);
    onTheirWay.set(route, count);
    if (count > capacity) yield `${route.from} has ${count} frames out to ${route.to}, over ${capacity}`;
  }
}
