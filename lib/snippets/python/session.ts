// What a run's host and its namespaces share: the connection, and what Python has been given through it.
import type { RecordBatch, Table } from "apache-arrow";
import { andThen, type Awaitable, isPending } from "../../../actors/awaitable.ts";
import { fatal } from "../../../actors/fatal.ts";
import { ColumnError } from "../../tables/column-error.ts";
import { type Attempt, type Snippet, SnippetError } from "../host.ts";
import { CompiledSnippets } from "./compiled-snippets.ts";
import type { Connection, Reply, Writer } from "./connection.ts";
import { LookAhead } from "./look-ahead.ts";
import type { Command, News, WireRows } from "./protocol.ts";
import { SentTables } from "./sent-tables.ts";
import { type Aside, type Ask, Standby } from "./standby.ts";
import { type Line, StepCalls } from "./step-calls.ts";
import { VariableCodec } from "./variable-codec.ts";

type Reader<T> = (value: never, buffers: readonly Uint8Array[]) => T;

/** What happens if the interpreter dies in a call. */
interface Stakes {
  readonly aside: Aside | undefined;
  readonly blame: ((error: unknown) => Error) | undefined;
}

const NOTHING_TO_KEEP: Aside = { namespaces: [], generators: "[]", seedings: [] };

/** The other end is dalsegno/session.py. */
export class Session {
  readonly snippets = new CompiledSnippets();
  readonly tables = new SentTables();
  readonly variables = new VariableCodec(this.tables);
  readonly standby = new Standby();
  readonly ahead: LookAhead;
  /** The latest of each thing that Python has told. */
  readonly news: News = {};
  readonly #enter: Command;
  #isNew = true;

  /** `enter` is the first command for each interpreter. */
  constructor(
    readonly connection: Connection,
    enter: Command,
  ) {
    this.#enter = enter;
    this.ahead = new LookAhead(connection, this.snippets);
    connection.onLeft = () => {
      this.tables.forget();
      this.#isNew = true;
    };
  }

  call<T>(write: Writer, read: Reader<T>, attempt?: Attempt): Awaitable<T> {
    const blame = attempt?.blame?.();
    return this.connection.turn(() => {
      const isAtStake = attempt && (attempt.abandonable || this.news.steps);
      const aside = isAtStake ? this.#putAside(attempt) : undefined;
      return andThen(aside, (kept) => this.#ask(write, read, attempt, { aside: kept, blame }));
    }, attempt);
  }

  rowsOf(
    snippet: Snippet,
    rows: WireRows,
    buffers: readonly Uint8Array[],
    input?: Table,
  ): readonly RecordBatch[] {
    return blaming(snippet, () => this.tables.receive(rows, buffers, input?.schema));
  }

  #ask<T>(write: Writer, read: Reader<T>, attempt?: Attempt, stakes?: Stakes): Awaitable<T> {
    const signal = attempt?.signal;
    const finish = ({ answer: { value, error }, buffers }: Reply, rejections?: readonly unknown[]): T => {
      signal?.throwIfAborted();
      if (error) throw this.snippets.errorOf(error, rejections);
      return read(value as never, buffers);
    };
    signal?.throwIfAborted();
    return andThen(this.#send(write, signal, attempt, stakes), (reply): Awaitable<T> => {
      if (reply instanceof Error) throw signal?.aborted ? signal.reason : reply;
      if (!reply.answer.step) return finish(reply);
      const line: Line = {
        say: async (word, until) => this.#send(() => word, until, attempt, stakes),
        repeat: async () => this.#send(write, signal, attempt, stakes),
      };
      const calls = new StepCalls(line, attempt);
      return calls.serve(reply).then((last) => finish(last, calls.rejections));
    });
  }

  /** Gives an error if the interpreter died of it, and another has taken its place. */
  #send(write: Writer, signal?: AbortSignal, attempt?: Attempt, stakes?: Stakes): Awaitable<Reply | Error> {
    const reply = this.connection.send((to) => {
      if (this.#isNew) to.commands.unshift(this.#enter, ["compile", this.snippets.all()]);
      this.#isNew = false;
      return write(to);
    }, signal);
    const hear = (heard: Reply): Reply => (Object.assign(this.news, heard.answer.news), heard);
    if (!isPending(reply)) return hear(reply);
    return reply.then(hear, (death: Error) => this.#survive(death, attempt, stakes));
  }

  #putAside(attempt: Attempt): Awaitable<Aside> {
    if (this.standby.namespaces.size === 0 && !this.news.seeders) return NOTHING_TO_KEEP;
    const aside = this.standby.putAside(this.#askQuietly);
    if (!isPending(aside)) return aside;
    const resumeTimeout = attempt.suspendTimeout?.();
    return andThen(aside, (kept) => (resumeTimeout?.(), kept));
  }

  async #survive(death: Error, attempt?: Attempt, stakes?: Stakes): Promise<Error> {
    const { aside, blame = (error: unknown) => error } = stakes ?? {};
    const giveUp = (reason?: string): unknown =>
      this.connection.fail(blame(fatal(reason ? new Error(`${death.message}; ${reason}`) : death)));
    if (!aside || this.connection.isClosing) throw giveUp();
    if ("missing" in aside) throw giveUp(`no other can take its place: ${aside.missing}`);
    const resumeTimeout = attempt?.suspendTimeout?.();
    try {
      await this.connection.replace();
      await this.standby.takeOver(aside, this.#askQuietly);
    } catch (error) {
      throw giveUp(`no other could take its place: ${(error as Error).message}`);
    } finally {
      resumeTimeout?.();
    }
    return new Error(death.message);
  }

  readonly #askQuietly: Ask = (write, read, attempt) => this.#ask(write, read, attempt);
}

/** Values that no column can keep are the snippet's fault. */
export function blaming<T>(snippet: Snippet, decode: () => T): T {
  try {
    return decode();
  } catch (error) {
    throw error instanceof ColumnError ? new SnippetError(snippet, error.message) : error;
  }
}
