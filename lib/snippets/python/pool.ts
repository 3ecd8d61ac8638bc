// The interpreters of this thread. One serves one run at a time, so that stopping it, or seeding `random`,
// touches no other run.
import type { Interpreter, Launcher } from "./protocol.ts";

/** Of each kind, unless more were warmed. */
const MOST_IDLE = 2;
/** Most runs are over, or wait for something else, sooner than a second interpreter would start. */
const PATIENCE_MS = 100;
/** How often the runs that hold one are asked for it while another waits. */
const ASK_EVERY_MS = 10;

export interface Borrower {
  readonly launcher: Launcher;
  readonly resolve: (interpreter: Interpreter) => void;
  readonly reject: (error: unknown) => void;
  /** Asks it to give its interpreter back, if it can. It is `urgent` when no other can be started. */
  readonly ask: (urgent: boolean) => void;
}

interface Member {
  readonly interpreter: Interpreter;
  readonly key: string;
  state: "starting" | "idle" | "lent" | "stopping";
  borrower?: Borrower | undefined;
  /** If there are any, it is stopped as soon as it is idle, and then they are called. */
  readonly closers: (() => void)[];
}

/** A waiter gets the first interpreter that is given back or newly started. Those of a kind start one at a time. */
export class Pool {
  readonly #members = new Set<Member>();
  /** With the time from which each one's patience runs. */
  readonly #waiters = new Map<Borrower, number>();
  readonly #warmed = new Map<string, number>();
  #most = Infinity;
  #timer: ReturnType<typeof setInterval> | undefined;

  get size(): number {
    return this.#members.size;
  }

  /** A run waits for an interpreter, and no other may be started. */
  get isShort(): boolean {
    return this.#waiters.size > 0 && this.size >= this.#most;
  }

  limit(most: number): void {
    this.#most = most;
    this.#serve();
  }

  borrow(borrower: Borrower): void {
    this.#waiters.set(borrower, performance.now());
    this.#serve();
  }

  withdraw(borrower: Borrower): void {
    this.#waiters.delete(borrower);
    this.#serve();
  }

  /** Also one that has been stopped. */
  giveBack(interpreter: Interpreter): void {
    const member = [...this.#members].find((each) => each.interpreter === interpreter);
    if (member) this.#offer(member);
  }

  async warm(launcher: Launcher, count: number, signal?: AbortSignal): Promise<void> {
    const { key } = launcher;
    this.#warmed.set(key, Math.max(count, this.#warmed.get(key) ?? 0));
    this.#serve();
    while (this.#warmed.has(key)) {
      signal?.throwIfAborted();
      const members = this.#of(key, "starting", "idle", "lent").filter(({ closers }) => closers.length === 0);
      const starting = members.find(({ state }) => state === "starting");
      if (!starting && (members.length >= count || this.size >= this.#most)) return;
      const { interpreter } = starting ?? this.#start(launcher);
      // Only a waiter holds the process open otherwise.
      const open = setInterval(() => {}, 2 ** 30);
      await interpreter.ready.finally(() => clearInterval(open));
    }
  }

  async close(): Promise<void> {
    this.#warmed.clear();
    const closed = [...this.#members].map(
      ({ closers }) => new Promise<void>((resolve) => closers.push(resolve)),
    );
    this.#serve();
    await Promise.all(closed);
  }

  #of(key: string | undefined, ...states: Member["state"][]): Member[] {
    return [...this.#members].filter((each) => (key ?? each.key) === each.key && states.includes(each.state));
  }

  #offer(member: Member): void {
    member.state = "idle";
    member.borrower = undefined;
    member.interpreter.print = () => {};
    member.interpreter.hold(false);
    this.#serve();
  }

  #serve(): void {
    for (const member of this.#of(undefined, "idle")) {
      const isOver = this.size - this.#of(undefined, "stopping").length > this.#most;
      if (!member.interpreter.alive || member.closers.length > 0 || isOver) void this.#stop(member);
    }
    for (const [borrower, since] of this.#waiters) this.#provide(borrower, since);
    for (const member of this.#of(undefined, "idle").toReversed()) {
      const kept = Math.max(MOST_IDLE, this.#warmed.get(member.key) ?? 0);
      if (this.#of(member.key, "idle").length > kept) void this.#stop(member);
    }
    // The timer also holds the process open.
    if (this.#waiters.size > 0 || [...this.#members].some(({ closers }) => closers.length > 0)) {
      this.#timer ??= setInterval(() => this.#askAround(), ASK_EVERY_MS);
    } else {
      clearInterval(this.#timer);
      this.#timer = undefined;
    }
  }

  #provide(borrower: Borrower, since: number): void {
    const { key } = borrower.launcher;
    const [idle] = this.#of(key, "idle");
    if (idle) {
      this.#waiters.delete(borrower);
      idle.state = "lent";
      idle.borrower = borrower;
      return borrower.resolve(idle.interpreter);
    }
    if (this.#of(key, "starting").length > 0) return;
    if (this.#of(key, "lent").length > 0 && performance.now() - since < PATIENCE_MS) return;
    try {
      if (this.size < this.#most) return void this.#start(borrower.launcher);
    } catch (error) {
      this.#waiters.delete(borrower);
      return borrower.reject(error);
    }
    const [ofOtherKind] = this.#of(undefined, "idle");
    if (ofOtherKind && this.#of(undefined, "stopping").length === 0) void this.#stop(ofOtherKind);
  }

  #askAround(): void {
    const wanted = new Set([...this.#waiters.keys()].map(({ launcher }) => launcher.key));
    const isFull = this.isShort;
    for (const { key, borrower, closers } of this.#of(undefined, "lent")) {
      const isUrgent = isFull || closers.length > 0;
      if (isUrgent || wanted.has(key)) borrower?.ask(isUrgent);
    }
    this.#serve();
  }

  #start({ key, start }: Launcher): Member {
    const member: Member = { interpreter: start(), key, state: "starting", closers: [] };
    const waiters = (): Borrower[] =>
      [...this.#waiters.keys()].filter(({ launcher }) => launcher.key === key);
    this.#members.add(member);
    member.interpreter.hold(false);
    member.interpreter.ready.then(
      () => {
        for (const waiter of waiters()) this.#waiters.set(waiter, performance.now());
        this.#offer(member);
      },
      (error: unknown) => {
        for (const waiter of waiters()) if (this.#waiters.delete(waiter)) waiter.reject(error);
        void this.#stop(member);
      },
    );
    return member;
  }

  async #stop(member: Member): Promise<void> {
    member.state = "stopping";
    await member.interpreter.stop();
    this.#members.delete(member);
    for (const closer of member.closers) closer();
    this.#serve();
  }
}

export const pool = new Pool();
