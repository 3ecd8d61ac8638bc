// What a run's host and its namespaces share: the connection, and what Python has been given through it.
import type { RecordBatch, Table } from "apache-arrow";
import type { Awaitable } from "../../../actors/awaitable.ts";
import { ColumnError } from "../../tables/column-error.ts";
import { type Attempt, type Snippet, SnippetError } from "../host.ts";
import { CompiledSnippets } from "./compiled-snippets.ts";
import type { Connection, Writer } from "./connection.ts";
import { LookAhead } from "./look-ahead.ts";
import type { WireRows } from "./protocol.ts";
import { SentTables } from "./sent-tables.ts";
import { VariableCodec } from "./variable-codec.ts";

/** The other end is dalsegno/session.py. */
export class Session {
  readonly snippets = new CompiledSnippets();
  readonly tables = new SentTables();
  readonly variables = new VariableCodec(this.tables);
  readonly ahead: LookAhead;
  #isForgotten = false;

  constructor(readonly connection: Connection) {
    this.ahead = new LookAhead(connection, this.snippets);
    connection.onLeft = () => {
      this.tables.forget();
      this.#isForgotten = true;
    };
  }

  call<T>(
    write: Writer,
    read: (value: never, buffers: readonly Uint8Array[]) => T,
    attempt?: Attempt,
  ): Awaitable<T> {
    return this.connection.call(
      (to) => {
        if (this.#isForgotten) to.commands.unshift(["compile", this.snippets.all()]);
        this.#isForgotten = false;
        return write(to);
      },
      ({ value, error }, buffers) => {
        if (error) throw this.snippets.errorOf(error);
        return read(value as never, buffers);
      },
      attempt,
    );
  }

  rowsOf(
    snippet: Snippet,
    rows: WireRows,
    buffers: readonly Uint8Array[],
    input?: Table,
  ): readonly RecordBatch[] {
    return blaming(snippet, () => this.tables.receive(rows, buffers, input?.schema));
  }
}

/** Values that no column can keep are the snippet's fault. */
export function blaming<T>(snippet: Snippet, decode: () => T): T {
  try {
    return decode();
  } catch (error) {
    throw error instanceof ColumnError ? new SnippetError(snippet, error.message) : error;
  }
}
