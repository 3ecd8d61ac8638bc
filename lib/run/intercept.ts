// Puts a watcher between the actors and what they call: the transport, the documents, and the operators.
import type { RecordBatch } from "apache-arrow";
import { andThen, type Awaitable, isPending } from "../../actors/awaitable.ts";
import type { StampedState } from "../../actors/messages.ts";
import type { Batches, LoopState, OperatorRun } from "../../actors/operator.ts";
import type { Role } from "../../actors/schedule.ts";
import type { DocumentStore } from "../../actors/store.ts";
import { Subject } from "../../actors/subject.ts";
import type { Delivery, Transport } from "../../actors/transport.ts";

/** A transport that shows every message, to the simulator and to the inspector. */
export class Traffic implements Transport {
  /** Each delivery comes twice: as it is sent, and just before it arrives. It completes with the run. */
  readonly messages$ = new Subject<{ readonly type: "sent" | "delivered"; readonly delivery: Delivery }>();
  readonly #transport: Transport;

  constructor(transport: Transport) {
    this.#transport = transport;
  }

  send(delivery: Delivery): void {
    const deliver = (): void => {
      this.messages$.next({ type: "delivered", delivery });
      delivery.deliver();
    };
    this.messages$.next({ type: "sent", delivery });
    this.#transport.send({ route: delivery.route, message: delivery.message, deliver });
  }
}

export interface StoreCall {
  readonly call: Exclude<keyof DocumentStore, "exists">;
  readonly uri: string;
  readonly batch?: RecordBatch;
  /** The rows of a state document: those written, or those that were read. */
  readonly states?: readonly StampedState[];
}

export interface OperatorCall {
  readonly call: "open" | "batch" | "finish" | "stateAfter" | "enter" | "output" | "advance" | "skip";
  readonly state?: LoopState | undefined;
  readonly batch?: RecordBatch;
  readonly port?: number;
  readonly attempt?: number;
  /** What Loop End is given. */
  readonly input?: readonly RecordBatch[];
}

/** Makes the call by doing `work`, now or later. */
export type Perform<Call> = <T>(call: Call, work: () => Awaitable<T>) => Awaitable<T>;
/** Hands on the batches that a call gave. */
export type Pass = (batches: Batches) => Batches;

export function interceptDocuments(
  store: DocumentStore,
  perform: Perform<StoreCall>,
  pass: Pass,
): DocumentStore {
  return {
    exists: (uri) => store.exists(uri),
    create: (uri) => perform({ call: "create", uri }, () => store.create(uri)),
    append: (uri, batch) => perform({ call: "append", uri, batch }, () => store.append(uri, batch)),
    readWhole: (uri) => perform({ call: "readWhole", uri }, () => store.readWhole(uri)),
    readState: (uri) => perform({ call: "readState", uri }, () => store.readState(uri)),
    writeState: (uri, states) =>
      perform({ call: "writeState", uri, states }, () => store.writeState(uri, states)),
    release: (uri) => void perform({ call: "release", uri }, () => store.release(uri)),
    read(uri) {
      const opened = perform({ call: "read", uri }, () => pass(store.read(uri)));
      if (!isPending(opened)) return opened;
      return (async function* (): AsyncGenerator<RecordBatch> {
        yield* await opened;
      })();
    },
  };
}

export function interceptRole({ kind, operator }: Role, perform: Perform<OperatorCall>, pass: Pass): Role {
  const emit = (call: OperatorCall, work: () => Awaitable<Batches>): Awaitable<Batches> =>
    andThen(perform(call, work), pass);
  const intercepted = (run: OperatorRun): OperatorRun => ({
    state: run.state,
    batch: (batch, port) => emit({ call: "batch", batch, port }, () => run.batch(batch, port)),
    finish: () => emit({ call: "finish" }, () => run.finish()),
    stateAfter: run.stateAfter && (() => perform({ call: "stateAfter" }, run.stateAfter!)),
  });
  switch (kind) {
    case "operator": {
      const open: typeof operator.open = (state, dependees, attempt) =>
        andThen(
          perform({ call: "open", state, attempt: attempt.number }, () =>
            operator.open(state, dependees, attempt),
          ),
          intercepted,
        );
      return { kind, operator: { open } };
    }
    case "loopStart":
      return {
        kind,
        operator: {
          enter: (input, state) => perform({ call: "enter", state }, () => operator.enter(input, state)),
          output: (state, sides) => emit({ call: "output", state }, () => operator.output(state, sides)),
        },
      };
    case "loopEnd": {
      const advance: typeof operator.advance = (state, input) =>
        perform({ call: "advance", state, input }, () => operator.advance(state, input));
      const skip: typeof operator.skip = (state, input, failure) =>
        perform({ call: "skip", state, input }, () => operator.skip(state, input, failure));
      return { kind, operator: { advance, skip } };
    }
  }
}
