// The way into the kernel: a schedule goes in, and actors run it until nothing of them is left.
import type { AnyActorRef } from "xstate";
import { Controller, type ControllerOptions } from "./controller.ts";
import type { ClientToController, Failure } from "./messages.ts";
import { Network } from "./network.ts";
import { queueTransport } from "./queue-transport.ts";
import { rememberTransitions } from "./remember-transitions.ts";
import type { Runtime } from "./runtime.ts";
import type { Schedule } from "./schedule.ts";
import type { Transport } from "./transport.ts";

export interface ActorsOptions extends ControllerOptions, Pick<Runtime, "storeFor"> {
  readonly transport?: Transport | undefined;
  readonly channelCapacity?: number | undefined;
  /** Whether to remember transitions. By default, unless there is an `inspect` observer. */
  readonly warm?: boolean | undefined;
  /** Put before every actor's id, to tell apart several sets of actors. */
  readonly prefix?: string | undefined;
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
  const { transport = queueTransport(), channelCapacity = 16, prefix = "", storeFor } = options;
  const actors: AnyActorRef[] = [];
  const network = new Network(transport, onIdle);
  let crash: Failure | undefined;
  let over = false;
  let settle: (outcome: Outcome) => void;
  const outcome = new Promise<Outcome>((resolve) => (settle = resolve));

  const runtime: Runtime = {
    schedule,
    network,
    channelCapacity,
    storeFor,
    nameOf: (kind, id) => prefix + (id === undefined ? kind : `${kind}:${id}`),
    // An inspector is owed every microstep, and only XState reports those.
    warm: (machine) => ((options.warm ?? !options.inspect) ? rememberTransitions(machine) : machine),
    adopt(actor) {
      actors.push(actor);
      actor.subscribe({ error: (cause) => void (crash ??= { cause }) });
    },
  };
  const controller = new Controller(runtime, options);
  const tell = network.control<ClientToController>(`${prefix}client`, controller.actor.id, (message) =>
    controller.receive(message),
  );

  function onIdle(): void {
    const { status, value, context } = controller.actor.getSnapshot();
    if (status === "active" && value === "paused" && !crash) return options.onPaused?.();
    if (status === "active") {
      // Nothing can move the run on. Saying so is better than a promise that never settles.
      const failure = crash ?? { cause: new Error("the run stalled: every actor waits for another") };
      network.begin();
      controller.receive({ type: "failed", failure });
      return network.end();
    }
    over = true;
    // XState lets only a parent call `stop`, and the parents have finished; this is the event it would send.
    for (const actor of actors.splice(0)) {
      if (actor.getSnapshot().status === "active") actor.send({ type: "xstate.stop" });
    }
    network.close();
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
