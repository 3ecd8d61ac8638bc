// The way into the kernel: a schedule goes in, and actors run it until nothing of them is left.
import { ActorSystem, type SystemOptions } from "./actor-system.ts";
import { type Clock, realClock } from "./clock.ts";
import { Controller, type ControllerOptions } from "./controller.ts";
import type { ClientToController, Failure } from "./messages.ts";
import { Network } from "./network.ts";
import { queueTransport } from "./queue-transport.ts";
import type { Schedule } from "./schedule.ts";
import type { Checkpoint, Place } from "./store.ts";
import type { Transport } from "./transport.ts";
import { fatal } from "./fatal.ts";

export interface ActorsOptions extends ControllerOptions, SystemOptions {
  readonly transport?: Transport | undefined;
  readonly clock?: Clock | undefined;
  /** A pause or a step that was asked for before there were actors. */
  readonly first?: ClientToController | undefined;
  /** The controller is paused, and has taken every message that it was sent. */
  readonly onPaused?: () => void;
  /** All that is left has parked. While this gives a promise, the actors stay for an answer until that settles. */
  readonly onParked?: () => PromiseLike<unknown> | undefined;
}

export type Outcome =
  | { readonly status: "completed" | "cancelled" }
  | { readonly status: "failed"; readonly failure: Failure }
  /** All that is left has parked, or waits for what has. The run can go on from here. */
  | { readonly status: "waiting"; readonly checkpoint: Checkpoint };

export interface Actors {
  readonly tell: (message: ClientToController) => void;
  /** The checkpoint of a region that is at work, and has come no further than this place. */
  readonly checkpointAt: (place: Place) => Checkpoint;
  /** Settles when every actor has stopped. It never rejects. */
  readonly outcome: Promise<Outcome>;
}

export function startActors(schedule: Schedule, options: ActorsOptions): Actors {
  requireAddresses(schedule);
  const network = new Network(options.transport ?? queueTransport(), options.clock ?? realClock, onIdle);
  const system = new ActorSystem(network, options);
  let over = false;
  let settle: (outcome: Outcome) => void;
  const outcome = new Promise<Outcome>((resolve) => (settle = resolve));

  const controller = new Controller(system, schedule, options);
  const checkpointAt = (place: Place): Checkpoint => controller.itinerary.checkpointAt(place);
  const tell = network.control<ClientToController>(system.nameOf("client"), controller.actor.id, (message) =>
    controller.receive(message),
  );

  function onIdle(): void {
    const snapshot = controller.actor.getSnapshot();
    const { status, value, context } = snapshot;
    const failure = context.failure ?? system.crash;
    if (status !== "active") {
      if (failure) return finish({ status: "failed", failure });
      if (value === "waiting") return finish({ status: value, checkpoint: checkpointAt(context.next!) });
      return finish({ status: value === "completed" ? value : "cancelled" });
    }
    if (failure) return network.during(() => controller.receive({ type: "failed", failure }));
    if (value === "paused" || value === "regionPaused") return options.onPaused?.();
    const stay = value === "parked" && !controller.itinerary.hasAnswers ? options.onParked?.() : undefined;
    if (stay) return void network.wait(stay, () => {});
    if (snapshot.can({ type: "cameToRest" }))
      return network.during(() => controller.receive({ type: "cameToRest" }));
    if (network.isWaiting) return;
    // Nothing can move the run on. Saying so is better than a promise that never settles.
    const cause = fatal(new Error("the run stalled: every actor waits for another"));
    network.during(() => controller.receive({ type: "failed", failure: { cause } }));
  }

  function finish(ended: Outcome): void {
    over = true;
    system.stop();
    settle(ended);
  }

  network.begin();
  controller.actor.start();
  if (options.first) controller.receive(options.first);
  const { position = 0, reentry } = options.from ?? {};
  controller.receive({ type: "start", next: { position, reentry, mayCommit: true } });
  queueMicrotask(() => network.end());
  return { outcome, checkpointAt, tell: (message) => (over ? undefined : tell(message)) };
}

/** A loop that could not jump must fail before its first iteration, not after it. */
function requireAddresses({ regions, loopStartStateUris }: Schedule): void {
  for (const { id, role } of regions.flatMap((region) => region.workers)) {
    if (role.kind === "loopStart" && !loopStartStateUris.has(id)) {
      throw new Error(`Loop Start ${JSON.stringify(id)} has no state document on its input port`);
    }
  }
}
