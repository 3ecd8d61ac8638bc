// The questions of one run: each is kept before anyone sees it, and stays open until it is answered or expires.
import { andThen, type Awaitable, inTurn, isPending } from "../../../actors/awaitable.ts";
import { type Clock, realClock } from "../../../actors/clock.ts";
import { fatally } from "../../../actors/fatal.ts";
import { readAnswer } from "../../operators/ask.ts";
import { restoreVariables, saveVariables } from "../../snippets/javascript/saved-variables.ts";
import type { KeptQuestion, OpenJob } from "../../steps/journal.ts";
import { refuser } from "../../steps/read-options.ts";
import { asksOf } from "../../workflow/asking.ts";
import type { RunOptions } from "../options.ts";
import type { Reporter } from "../reporter.ts";
import type { OpenStore, StoredRun } from "../storage/store.ts";
import type { Answer, Asker, Asking } from "./asking.ts";
import { type Book, isOpen, journalBook, showOneSet } from "./book.ts";
import { keepAnswers, SEVERAL_SETS } from "./given-answers.ts";
import { questionFrom } from "./kept.ts";
import type { Question } from "./question.ts";
import { StoredBook } from "./stored-book.ts";
import { tokenAfter, tokenOf } from "./token.ts";

interface Open {
  readonly question: Question;
  /** Whether its id names it beyond doubt. */
  readonly hasOneSet: boolean;
  readonly waiters: Set<(kept: Awaitable<KeptQuestion>) => void>;
  readonly callOffTimer: (() => void) | undefined;
}

export interface Keepers {
  readonly run: Pick<StoredRun, "graph" | "schedule" | "loops">;
  readonly store: Pick<OpenStore, "from" | "committer" | "keepQuestions">;
  readonly job: OpenJob | undefined;
  readonly clock: Clock;
}

export class Questions implements Asker {
  /** By id: those that the run has parked on, and not come back to. */
  readonly open = new Map<string, Question>();
  /** What a store is to keep and restore. */
  readonly stored = new StoredBook();
  /** One that the run has parked on has been answered, or has expired. */
  onSettled: (() => void) | undefined;
  readonly #options: RunOptions;
  readonly #events: Reporter["events"];
  /** By token. */
  readonly #open = new Map<string, Open>();
  /** By token: what has closed a question in this run. It can overtake the book's reply that the question is open. */
  readonly #closed = new Map<string, Awaitable<Partial<KeptQuestion>>>();
  readonly #job: string | undefined;
  #book: Book = this.stored;
  #clock = realClock;
  #announced: Awaitable<unknown>;
  #isOver = false;

  constructor(options: RunOptions, { events }: Reporter) {
    this.#options = options;
    this.#events = events;
    this.#job = options.journal && options.job;
  }

  /** Once the store is open. Rejects with a `WorkflowError` if one of the caller's answers cannot count. */
  async begin({ run, store, job, clock }: Keepers): Promise<void> {
    const { stored } = this;
    this.#clock = clock;
    if (job) this.#book = journalBook(job);
    else if (store.committer) {
      stored.keep = async () => store.keepQuestions?.();
      if (asksOf(run.graph).length > 0 && stored.begin() && store.from)
        stored.earlier.adopt(run, store.from.position);
    }
    await keepAnswers(this.#options.answers ?? {}, this.#book, stored.earlier);
  }

  ask(asking: Asking): Awaitable<Answer | "park"> {
    const { onAsk, journal } = this.#options;
    if (asking.inSnippet && !onAsk && !journal)
      refuser("ask")(`nothing could answer it: give the option "onAsk", or a journal (--journal) to wait in`);
    return this.#put(asking, false, (put) => {
      if (!("question" in put)) return outcomeOf(asking, put);
      return onAsk ? this.#askCaller(put, onAsk).then((kept) => outcomeOf(asking, kept)) : this.#park(put);
    });
  }

  watch(askings: readonly Asking[], wake: () => void): Awaitable<boolean> {
    const putAgain = (asking: Asking): Awaitable<string | undefined> =>
      this.#put(asking, true, (put) => ("question" in put ? put.question.token : undefined));
    return andThen(inTurn(askings, putAgain), (tokens) => {
      const all = tokens.flatMap((token) => this.#open.get(token ?? "") ?? []);
      if (all.length < askings.length || this.#options.onAsk) return false;
      const once = (): void => {
        for (const { waiters } of all) waiters.delete(once);
        wake();
      };
      for (const each of all) each.waiters.add(once);
      for (const each of all) this.#park(each);
      return true;
    });
  }

  /** By token or id. Throws on an answer that is not valid, and the question then stays open. */
  answer(name: string, given: unknown): void {
    const open =
      this.#open.get(name) ?? [...this.#open.values()].findLast(({ question }) => question.id === name);
    if (!open) throw new Error(`no question ${JSON.stringify(name)} is waiting for an answer`);
    const { token, columns } = open.question;
    if (name !== token && !open.hasOneSet)
      throw new Error(`the answer to ${JSON.stringify(name)}: ${SEVERAL_SETS}`);
    this.#settle(open, saveVariables(readAnswer(columns, given)));
  }

  /** The journal has kept this answer. */
  readonly onAnswer = (token: string, answer: string): void => {
    const open = this.#open.get(token);
    if (open) this.#settle(open, answer);
    else if (!this.#closed.has(token)) this.#closed.set(token, { answer });
  };

  /** Once the actors have ended, and before the store and the journal are closed. Never rejects. */
  async end(): Promise<void> {
    this.#isOver = true;
    for (const { callOffTimer } of this.#open.values()) callOffTimer?.();
    this.#open.clear();
    await Promise.allSettled([this.#announced, ...this.#closed.values()]);
  }

  /** `use` is given what is open at that very moment, or else what has closed it. */
  #put<T>(asking: Asking, wasParked: boolean, use: (put: Open | KeptQuestion) => Awaitable<T>): Awaitable<T> {
    const now = Date.now();
    const putAs = (token: string, attempt: number): Awaitable<T> =>
      andThen(this.#keep(token, asking, wasParked, now), ({ kept, hasOneSet }) => {
        const closing = this.#closed.get(token);
        if (isOpen(kept) && !closing)
          return use(this.#open.get(token) ?? this.#track(token, asking, kept, hasOneSet, now));
        return andThen(closing, (closed) => {
          const last = { ...kept, ...closed };
          if (last.isExpired && !asking.otherwise && attempt < (asking.attempt ?? 1))
            return putAs(tokenAfter(token), attempt + 1);
          // Should the run end before the work is taken up, it must still be known to wait for this.
          if (!wasParked) this.open.delete(asking.id);
          return use(last);
        });
      });
    return putAs(tokenOf(asking, this.#job), 1);
  }

  #keep(
    token: string,
    asking: Asking,
    wasParked: boolean,
    now: number,
  ): Awaitable<{ kept: KeptQuestion; hasOneSet: boolean }> {
    const book = this.#book;
    const upToDate = (kept: KeptQuestion): Awaitable<KeptQuestion> => {
      if (!isOpen(kept)) return kept;
      const earlier = this.stored.earlier.answerTo(asking, wasParked);
      if (earlier) return book.settle(token, saveVariables(readAnswer(asking.columns, earlier)));
      return now >= (kept.expiresAt ?? Infinity) ? book.settle(token, undefined) : kept;
    };
    return fatally(() =>
      andThen(andThen(book.ask(token, asking), upToDate), (kept) =>
        andThen(isOpen(kept) ? book.find(asking.id) : [], (found) => ({
          kept,
          hasOneSet: showOneSet(found),
        })),
      ),
    );
  }

  #track(token: string, asking: Asking, kept: KeptQuestion, hasOneSet: boolean, now: number): Open {
    const { askedAt, expiresAt } = kept;
    const expire = (): void => this.#settle(open, undefined);
    const open: Open = {
      question: questionFrom(asking, token, kept, this.#job),
      hasOneSet,
      waiters: new Set(),
      callOffTimer:
        expiresAt === undefined || this.#isOver
          ? undefined
          : this.#clock.after(expiresAt - Math.max(now, askedAt), expire),
    };
    if (!this.#isOver) this.#open.set(token, open);
    return open;
  }

  #park({ question }: Open): "park" {
    if (this.open.get(question.id) === question) return "park";
    this.open.set(question.id, question);
    // Whoever does not listen hears of it after the run's last commit. If a write fails, so does that.
    if (this.#events.observed) {
      const announced = this.#announce(question);
      if (isPending(announced)) this.#announced = Promise.allSettled([announced]);
    }
    return "park";
  }

  #announce(question: Question): Awaitable<void> {
    const kept = fatally(() => this.#book.flush?.());
    return andThen(kept, () => this.#events.next({ type: "asked", question }));
  }

  #askCaller(open: Open, onAsk: NonNullable<RunOptions["onAsk"]>): Promise<KeptQuestion> {
    const { question } = open;
    const isWanted = (): boolean => this.#open.get(question.token) === open;
    return new Promise((resolve, reject) => {
      open.waiters.add(resolve);
      const given = andThen(this.#announce(question), () => (this.#isOver ? undefined : onAsk(question)));
      Promise.resolve(given)
        .then((answer) => isWanted() && this.answer(question.token, answer))
        .catch(reject);
    });
  }

  /** With no answer, it has expired. Those who wait are given what the book has, since another may have been first. */
  #settle({ question, waiters, callOffTimer }: Open, answer: string | undefined): void {
    const { id, token } = question;
    callOffTimer?.();
    this.#open.delete(token);
    const settled = (async () => {
      const kept = await fatally(() => this.#book.settle(token, answer));
      await fatally(() => this.#book.flush?.());
      return kept;
    })();
    settled.catch(() => {});
    this.#closed.set(token, settled);
    this.#events.next({ type: "answered", id });
    for (const waiter of waiters) waiter(settled);
    if (this.open.get(id) === question) this.onSettled?.();
  }
}

function outcomeOf(
  { id, otherwise }: Asking,
  { answer, askedAt, expiresAt = askedAt }: KeptQuestion,
): Answer {
  if (answer !== undefined) return { ...restoreVariables(answer) };
  if (otherwise) return otherwise;
  const message = `the question ${JSON.stringify(id)} had no answer within its timeout of ${expiresAt - askedAt} ms`;
  throw Object.assign(new Error(message), { name: "TimeoutError" });
}
