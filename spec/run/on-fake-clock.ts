import { launch } from "../../lib/execution/execution.ts";
import { queueTransport } from "../../actors/queue-transport.ts";

/** Starts a run whose clock jumps to the next timer whenever no message is on its way. */
export function onFakeClock(workflow, options = {}, random = 0) {
  const timers = new Set<{ due: number; callback: () => void }>();
  const queue = queueTransport();
  let [now, onTheirWay] = [0, 0];
  let ticking: NodeJS.Immediate | undefined;
  function tick() {
    const [next] = [...timers].toSorted((a, b) => a.due - b.due);
    ticking = next && setImmediate(tick);
    if (!next || onTheirWay > 0) return;
    timers.delete(next);
    now = Math.max(now, next.due);
    next.callback();
  }
  const clock = {
    now: () => now,
    random: () => random,
    after(milliseconds, callback) {
      const timer = { due: now + milliseconds, callback };
      timers.add(timer);
      ticking ??= setImmediate(tick);
      return () => void timers.delete(timer);
    },
  };
  const send = (delivery) => {
    onTheirWay += 1;
    queue.send({ ...delivery, deliver: () => (onTheirWay--, delivery.deliver()) });
  };
  const execution = launch(workflow, options, { kernel: { clock, transport: { send } } });
  const events = [];
  execution.events$.subscribe((event) => events.push(event));
  return {
    execution,
    result: execution.result,
    clock,
    timers,
    /** As busy synchronous code does. */
    spend: (milliseconds) => void (now += milliseconds),
    told: (type) => events.filter((each) => each.type === type),
  };
}
