import type { Transport } from "../../actors/transport.ts";
import type { World } from "./world.ts";

/** Keeps the order within a channel, and nothing else. */
export function simulatedTransport(world: World): Transport {
  return {
    send(delivery) {
      const { route, message } = delivery;
      world.observe({ type: "sent", actor: route.from, route, message });
      world.agenda.add(route, `${route.kind} from ${route.from} to ${route.to}`, route.to, () => {
        world.observe({ type: "delivered", actor: route.to, route, message });
        delivery.deliver();
      });
    },
  };
}
