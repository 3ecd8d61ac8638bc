import { Traffic } from "../run/intercept.ts";
import type { World } from "./world.ts";

/** Keeps the order within a channel, and nothing else. */
export function simulatedTransport(world: World): Traffic {
  const traffic: Traffic = new Traffic({
    send(delivery) {
      const { route, message } = delivery;
      // A message after the run's end breaks a guarantee, so it must still be seen.
      if (watching.closed) world.observe({ type: "sent", actor: route.from, route, message });
      world.agenda.add(route, `${route.kind} from ${route.from} to ${route.to}`, route.to, () =>
        delivery.deliver(),
      );
    },
  });
  const watching = traffic.messages$.subscribe(({ type, delivery: { route, message } }) =>
    world.observe({ type, actor: type === "sent" ? route.from : route.to, route, message }),
  );
  return traffic;
}
