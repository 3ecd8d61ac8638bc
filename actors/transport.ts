import type { Message } from "./messages.ts";

/** One direction between two actors. Its identity is the object's. */
export interface Route {
  readonly from: string;
  readonly to: string;
  readonly kind: "control" | "data";
}

export interface Delivery {
  readonly route: Route;
  readonly message: Message;
  deliver(): void;
}

/**
 * Decides when each message arrives. It must deliver each one once, never from inside `send`, and in the
 * order sent along any one route. The order between routes is its own choice.
 */
export interface Transport {
  send(delivery: Delivery): void;
}
