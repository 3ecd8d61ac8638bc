// All that could happen next: a message on each channel, and each call that has yet to be answered.
// Real time is kept out. A promise that is really pending is waited for before anything else is chosen.
import { type Awaitable, isPending } from "../../actors/awaitable.ts";
import type { Choice } from "./strategy.ts";

interface Queue extends Choice {
  readonly key: object;
  readonly actor: string;
  readonly acts: (() => void)[];
}

interface RealWork {
  readonly actor: string;
  /** A step at work, for which its actor's operator waits. */
  readonly isCall: boolean;
  answer?: () => void;
}

export class Agenda {
  /** The actor whose turn it is. */
  actor = "";
  /** False once real time has had a say in the order. */
  exact = true;
  readonly #ready: Queue[] = [];
  readonly #queues = new Map<object, Queue>();
  /** In the order it began, which is the same in every replay. */
  #real: RealWork[] = [];
  /** By actor: for how many reasons its operator's promise now waits for a turn, and not for real time. */
  readonly #holds = new Map<string, number>();
  #wake: (() => void) | undefined;

  get choices(): readonly Choice[] {
    return this.#ready;
  }

  get awaitsRealWork(): boolean {
    return this.#real.some((work) => !work.answer && !this.#isHeld(work));
  }

  hold(actor: string, isHeld: boolean): void {
    this.#holds.set(actor, (this.#holds.get(actor) ?? 0) + (isHeld ? 1 : -1));
    this.wake();
  }

  /** As `tame`, for a step's attempt. */
  tameCall<T>(actor: string, value: Promise<T>, ownTurn: boolean): Promise<T> {
    this.hold(actor, true);
    return Promise.resolve(this.tame(actor, value, ownTurn, true)).finally(() => this.hold(actor, false));
  }

  /** Acts with the same key keep their order. */
  add(key: object, name: string, actor: string, act: () => void): void {
    const waiting = this.#queues.get(key);
    if (waiting) waiting.acts.push(act);
    else {
      const queue = { key, name, actor, acts: [act] };
      this.#queues.set(key, queue);
      this.#ready.push(queue);
    }
    this.wake();
  }

  take(position: number): void {
    const queue = this.#ready[position];
    if (!queue) throw new RangeError(`there is no choice ${position}`);
    const act = queue.acts.shift();
    if (queue.acts.length === 0) {
      this.#ready.splice(position, 1);
      this.#queues.delete(queue.key);
    }
    this.actor = queue.actor;
    act?.();
  }

  /** Does the work in a turn of its own. */
  later<T>(actor: string, work: () => Awaitable<T>): Promise<T> {
    return new Promise((resolve, reject) => {
      this.add(work, `answer to ${actor}`, actor, () => {
        try {
          resolve(this.tame(actor, work(), false));
        } catch (error) {
          reject(error);
        }
      });
    });
  }

  /**
   * Hands a value over in this turn, which lasts until it is there, or in a turn of its own. Whether it
   * came as a promise makes no difference: Python, for one, answers at once only if it is quick enough.
   */
  tame<T>(actor: string, value: Awaitable<T>, ownTurn: boolean, isCall = false): Awaitable<T> {
    if (!ownTurn && !isPending(value)) return value;
    const work: RealWork = { actor, isCall };
    this.#real.push(work);
    return new Promise((resolve, reject) => {
      const finish = (answer: () => void): void => {
        const position = this.#real.indexOf(work);
        work.answer = answer;
        if (position < 0) this.#offer(work);
        else if (!ownTurn) {
          this.#real.splice(position, 1);
          answer();
        }
        this.wake();
      };
      Promise.resolve(value).then(
        (result) => finish(() => resolve(result)),
        (error: unknown) => finish(() => reject(error)),
      );
    });
  }

  /** Turns finished real work into choices. What is unfinished becomes one whenever it finishes. */
  collect(): void {
    for (const work of this.#real.splice(0)) {
      if (!work.answer && this.#isHeld(work)) this.#real.push(work);
      else this.#offer(work);
    }
  }

  /** Waits for anything to change. False if the time ran out first. */
  sleep(milliseconds: number): Promise<boolean> {
    return new Promise((resolve) => {
      const timer = setTimeout(() => resolve(false), milliseconds);
      this.#wake = () => {
        this.#wake = undefined;
        clearTimeout(timer);
        resolve(true);
      };
    });
  }

  wake(): void {
    this.#wake?.();
  }

  #isHeld({ actor, isCall }: RealWork): boolean {
    return !isCall && (this.#holds.get(actor) ?? 0) > 0;
  }

  #offer(work: RealWork): void {
    if (work.answer) this.add(work, `answer to ${work.actor}`, work.actor, work.answer);
    else this.exact = false;
  }
}
