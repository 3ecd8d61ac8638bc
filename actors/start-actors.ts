// The way into the kernel: a schedule goes in, and actors run it until nothing of them is left.
import { ActorSystem, type SystemOptions } from "./actor-system.ts";
import { Controller, type ControllerOptions } from "./controller.ts";
import type { ClientToController, Failure } from "./messages.ts";
import { Network } from "./network.ts";
import { queueTransport } from "./queue-transport.ts";
import type { Schedule } from "./schedule.ts";
import type { Transport } from "./transport.ts";

export interface ActorsOptions extends ControllerOptions, SystemOptions {
  readonly transport?: Transport | undefined;
  /** The controller is paused, no message is on its way and no operator is at work. */
  readonly onPaused?: () => void;
}

export type Outcome =
  { readonly status: "completed" | "cancelled" } | { readonly status: "failed"; readonly failure: Failure };

export interface Actors {
  readonly tell: (message: ClientToController) => void;
  /** Settles when every actor has stopped. It never rejects. */
  readonly outcome: Promise<Outcome>;
}

export function startActors(schedule: Schedule, options: ActorsOptions): Actors {
  requireAddresses(schedule);
  const network = new Network(options.transport ?? queueTransport(), onIdle);
  const system = new ActorSystem(network, options);
  let over = false;
  let settle: (outcome: Outcome) => void;
  const outcome = new Promise<Outcome>((resolve) => (settle = resolve));

  const controller = new Controller(system, schedule, options);
  const tell = network.control<ClientToController>(system.nameOf("client"), controller.actor.id, (message) =>
    controller.receive(message),
  );

  function onIdle(): void {
    const { status, value, context } = controller.actor.getSnapshot();
    const { crash } = system;
    if (status === "active" && value === "paused" && !crash) return options.onPaused?.();
    if (status === "active") {
      // Nothing can move the run on. Saying so is better than a promise that never settles.
      const failure = crash ?? { cause: new Error("the run stalled: every actor waits for another") };
      network.begin();
      controller.receive({ type: "failed", failure });
      return network.end();
    }
    over = true;
    system.stop();
    const failure = context.failure ?? crash;
    settle(failure ? { status: "failed", failure } : { status: value === "completed" ? value : "cancelled" });
  }

  network.begin();
  controller.actor.start();
  queueMicrotask(() => network.end());
  return { outcome, tell: (message) => (over ? undefined : tell(message)) };
}

/** A loop that could not jump must fail before its first iteration, not after it. */
function requireAddresses({ regions, loopStartStateUris }: Schedule): void {
  for (const { id, role } of regions.flatMap((region) => region.workers)) {
    if (role.kind === "loopStart" && !loopStartStateUris.has(id)) {
      throw new Error(`Loop Start ${JSON.stringify(id)} has no state document on its input port`);
    }
  }
}
