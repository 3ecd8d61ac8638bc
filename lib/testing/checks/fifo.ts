import type { Message } from "../../../actors/messages.ts";
import type { Route } from "../../../actors/transport.ts";
import type { Timeline, WorkerRun } from "../timeline.ts";
import type { Trace } from "../observation.ts";

/** Each channel delivers what was sent, once and in order, and an operator gets its batches in that order. */
export function* fifo({ trace, workerRuns }: Timeline): Iterable<string> {
  const onTheirWay = new Map<Route, Message[]>();
  for (const seen of trace) {
    if (seen.type !== "sent" && seen.type !== "delivered") continue;
    const { route, message } = seen;
    const queue = onTheirWay.get(route) ?? [];
    onTheirWay.set(route, queue);
    if (seen.type === "sent") queue.push(message);
    else if (queue.shift() !== message)
      yield `${route.to} got ${message.type} from ${route.from} out of turn`;
  }
  yield* handledAsDelivered(trace);
  for (const worker of workerRuns) {
    // The workers that share an operator each take only some of the batches.
    const isAlone = worker.plan.id === worker.plan.operator;
    if (isAlone && worker.calls[0]?.call === "open") yield* batchesInOrder(worker);
  }
}

/** A machine that is alive takes each DCM as it arrives. `proceed` only wakes a worker's task. */
function* handledAsDelivered(trace: Trace): Iterable<string> {
  const stopped = new Set<string>();
  for (const [at, seen] of trace.entries()) {
    if (seen.type === "changed" && seen.active) stopped.delete(seen.actor);
    else if (seen.type === "changed") stopped.add(seen.actor);
    if (seen.type !== "delivered" || seen.route.kind === "data" || seen.message.type === "proceed") continue;
    const next = trace[at + 1];
    const isHandled = next?.type === "received" && next.actor === seen.actor && next.event === seen.message;
    if (!isHandled && !stopped.has(seen.actor))
      yield `${seen.actor} did not take ${seen.message.type} when it came`;
  }
}

function* batchesInOrder({ actor, plan, region, calls, completed }: WorkerRun): Iterable<string> {
  const given = calls.filter(({ call }) => call === "batch");
  if (given.some(({ port = 0 }, at) => port < (given[at - 1]?.port ?? 0))) {
    yield `${actor} was given a batch of one port after a batch of a later one`;
  }
  for (const [port, input] of plan.inputs.filter(({ dependee }) => !dependee).entries()) {
    if (input.documents) continue;
    const sender = [...region.workers.values()].find((each) => each.plan.id === input.from);
    const copies = [...(sender?.channels ?? [])].filter(([route]) => route.to === actor);
    // A sender that is linked twice fills one channel ahead of the other.
    const longest = copies.map(([, frames]) => frames).toSorted((a, b) => b.length - a.length)[0] ?? [];
    const sent = longest.flatMap((frame) => (frame.type === "data" ? [frame.batch] : []));
    const got = given.filter((call) => call.port === port);
    if (got.some(({ batch }, at) => batch !== sent[at]) || (completed && got.length < sent.length)) {
      yield `${actor} was not given the batches of ${JSON.stringify(input.from)} as they were sent`;
    }
  }
}
