import { Traffic } from "../run/intercept.ts";
import type { World } from "./world.ts";

/** Keeps the order within a channel, and nothing else. */
export function simulatedTransport(world: World): Traffic {
  const traffic = new Traffic({
    send(delivery) {
      const { route } = delivery;
      world.agenda.add(route, `${route.kind} from ${route.from} to ${route.to}`, route.to, () =>
        delivery.deliver(),
      );
    },
  });
  traffic.messages$.subscribe(({ type, delivery: { route, message } }) =>
    world.observe({ type, actor: type === "sent" ? route.from : route.to, route, message }),
  );
  return traffic;
}
