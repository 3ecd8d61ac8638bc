// The five steps, on the kernel alone: one loop of three iterations, with a store that the test holds up.
import { test } from "uvu";
import * as assert from "uvu/assert";
import type { StampedState } from "../../actors/messages.ts";
import type { LoopState } from "../../actors/operator.ts";
import { queueTransport } from "../../actors/queue-transport.ts";
import type { RegionPlan, Role, Schedule, WorkerPlan } from "../../actors/schedule.ts";
import { startActors } from "../../actors/start-actors.ts";
import type { Delivery } from "../../actors/transport.ts";
import { MemoryDocuments } from "../../lib/run/storage/memory-documents.ts";
import type { Committer } from "../../actors/store.ts";

const ADDRESS = "input-state:start";
const stateOf = (iteration: number): LoopState => ({ iteration, combine: (copy) => copy });

function gate() {
  let open = () => {};
  return { opened: new Promise<void>((resolve) => (open = resolve)), open };
}

function region(
  id: string,
  role: Role,
  rest: Partial<WorkerPlan>,
  releasesOnExit: string[] = [],
): RegionPlan {
  const plain = { receivesState: false, inputs: [], output: undefined, keepsLastRun: false };
  const worker = { id, operator: id, role, reusesOutputStorageOnReExecution: false, ...plain, ...rest };
  return { id, loops: ["start"], workers: [worker], releases: [], releasesOnExit };
}

interface Meddling {
  /** Stands between a call on the loop-back address and the store. */
  write?: (perform: () => void) => Promise<void> | void;
  read?: (rows: readonly StampedState[]) => Promise<readonly StampedState[]>;
  /** Gives a promise to keep a message back. */
  hold?: (delivery: Delivery) => Promise<void> | undefined;
  committer?: Committer;
  addresses?: Map<string, string>;
}

function begin({ write = (perform) => perform(), read, hold, addresses, committer }: Meddling = {}) {
  const log: string[] = [];
  const sent: Delivery[] = [];
  const documents = { result: "result:start", state: "state:start" };
  const start: Role = {
    kind: "loopStart",
    operator: {
      enter: () => stateOf(0),
      output: ({ iteration }) => (log.push(`iteration ${iteration}`), []),
    },
  };
  const end: Role = {
    kind: "loopEnd",
    operator: {
      advance: ({ iteration }) => ({ rows: [], next: iteration < 2 ? stateOf(iteration + 1) : undefined }),
    },
  };
  const inputs = [{ from: "start", documents, dependee: false, side: false }];
  const schedule: Schedule = {
    regions: [
      region("start", start, { output: documents }),
      region("end", end, { receivesState: true, inputs }),
    ],
    loopStartStateUris: addresses ?? new Map([["start", ADDRESS]]),
  };

  class Documents extends MemoryDocuments {
    override writeState(uri: string, rows: readonly StampedState[]) {
      if (uri !== ADDRESS) return super.writeState(uri, rows);
      log.push("write");
      return write(() => super.writeState(uri, rows)) as void;
    }
    override readState(uri: string) {
      if (uri !== ADDRESS) return super.readState(uri);
      log.push("read");
      return (read?.(super.readState(uri)) ?? super.readState(uri)) as StampedState[];
    }
  }
  const store = new Documents();
  const queue = queueTransport();
  let onTheirWay = 0;
  const dispatch = (delivery: Delivery) => {
    onTheirWay += 1;
    queue.send({ ...delivery, deliver: () => (onTheirWay--, delivery.deliver()) });
  };
  const send = (delivery: Delivery) => {
    sent.push(delivery);
    if (delivery.message.type === "jumpToOperatorRegion") log.push("jump");
    const held = hold?.(delivery);
    if (held) void held.then(() => dispatch(delivery));
    else dispatch(delivery);
  };
  /** Settles when every message that is not held has arrived. */
  const idle = async () => {
    await new Promise(setImmediate);
    if (onTheirWay > 0) await idle();
  };
  const { outcome } = startActors(schedule, { storeFor: () => store, transport: { send }, committer });
  return { log, sent, outcome, idle };
}

const round = ["jump", "write", "read"];
const whole = ["iteration 0", ...round, "iteration 1", ...round, "iteration 2"];

async function failureOf({ outcome }: ReturnType<typeof begin>): Promise<string> {
  const ended = await outcome;
  return ended.status === "failed" ? String(ended.failure.cause) : ended.status;
}

test("each jump is the DCM, then the write, then the read, then the re-entry", async () => {
  const { log, outcome } = begin();
  assert.equal(await outcome, { status: "completed" });
  assert.equal(log, whole);
});

test("the DCM goes from Loop End straight to the controller, on a control channel", async () => {
  const { sent, outcome } = begin();
  await outcome;
  const { route } = sent.find(({ message }) => message.type === "jumpToOperatorRegion")!;
  assert.equal(route, { from: "worker:end", to: "controller", kind: "control" });
});

test("the addresses reach a worker in the initialize DCM, on every run of its region", async () => {
  const { sent, outcome } = begin();
  await outcome;
  const told = sent.flatMap(({ route, message }) =>
    route.to === "worker:end" && message.type === "initialize"
      ? [message.loopStartStateUris.get("start")]
      : [],
  );
  assert.equal(told, [ADDRESS, ADDRESS, ADDRESS]);
});

test("when the DCM arrives first, the controller does not read until the write is complete", async () => {
  const { opened, open } = gate();
  const { log, outcome, idle } = begin({ write: (perform) => opened.then(perform) });
  await idle();
  assert.equal(log, ["iteration 0", "jump", "write"]);
  open();
  await outcome;
  assert.equal(log, whole);
});

test("when the write is complete first, the controller waits for the DCM", async () => {
  const { opened, open } = gate();
  const { log, outcome, idle } = begin({
    hold: ({ message }) => (message.type === "jumpToOperatorRegion" ? opened : undefined),
  });
  await idle();
  assert.equal(log, ["iteration 0", "jump", "write"]);
  open();
  await outcome;
  assert.equal(log, whole);
});

test("the region is re-entered only after the state was read", async () => {
  const { opened, open } = gate();
  const { log, sent, outcome, idle } = begin({ read: (rows) => opened.then(() => rows) });
  await idle();
  assert.equal(log, ["iteration 0", ...round]);
  assert.is(sent.filter(({ message }) => message.type === "enter").length, 2);
  open();
  await outcome;
  assert.equal(log, whole);
});

test("a state that is missing is not used", async () => {
  const run = begin({ write() {} });
  assert.match(await failureOf(run), `the state of "start" for iteration 1 is missing or stale`);
  assert.equal(run.log, ["iteration 0", ...round]);
});

test("a state that is stale is not used", async () => {
  let writes = 0;
  const run = begin({ write: (perform) => (writes++ === 0 ? perform() : undefined) });
  assert.match(await failureOf(run), `the state of "start" for iteration 2 is missing or stale`);
  assert.equal(run.log, whole.slice(0, -1));
});

test("a write that fails ends the run, although the DCM has gone out", async () => {
  const run = begin({ write: () => Promise.reject(new Error("the disk is full")) });
  assert.match(await failureOf(run), "the disk is full");
  assert.equal(run.log, ["iteration 0", "jump", "write"]);
});

test("a Loop Start without an address fails at the start", () => {
  assert.throws(() => begin({ addresses: new Map() }), /Loop Start "start" has no state document/);
});

test("an address that is missing at Loop End fails before any jump or write", async () => {
  const addresses = new Map([["start", ADDRESS]]);
  const run = begin({ addresses });
  addresses.clear();
  assert.match(await failureOf(run), `no state document to write the next state of "start" to`);
  assert.equal(run.log, ["iteration 0"]);
});

test("a store is asked once at each place whether a commit is due", async () => {
  const answers = [false, true, false];
  const committed = [];
  const committer = {
    isDue: () => answers.shift()!,
    commit: ({ reentry }) => void committed.push(reentry?.content.iteration),
  };
  const { log, outcome } = begin({ committer });
  await outcome;
  assert.equal([log, committed, answers], [whole, [2], []]);
});

test.run();
