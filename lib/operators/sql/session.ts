import type { Connection, PreparedStatement, Result } from "@duckdb/node-bindings";
import type { RecordBatch, Table } from "apache-arrow";
import { memoryShortage } from "../../tables/claim-memory.ts";
import { ColumnError } from "../../tables/column-error.ts";
import { suggest } from "../../validation/nearest.ts";
import type { OperatorContext } from "../define-operator.ts";
import { duckdb } from "./duckdb.ts";
import { hasSameCells, type Loaded, type LoadedTables } from "./loaded-tables.ts";
import { NOT_A_QUERY } from "./query-problems.ts";
import { readResult } from "./read-result.ts";
import { checkNames, quoted } from "./sql-type.ts";
import { sqlValue } from "./sql-value.ts";
import { withTurn } from "./turns.ts";

/** One run of one operator. */
export interface Job {
  readonly query: string;
  readonly tables: ReadonlyMap<string, Table>;
  readonly context: Pick<OperatorContext, "id" | "signal" | "variables" | "warn">;
}

const LOOK_EVERY_MS = 10;
/** A PIVOT that has to find its own columns is several statements. */
const QUERIES = [duckdb.StatementType.SELECT, duckdb.StatementType.MULTI];

/** A connection that serves one operator: its prepared query, and a view of its own for each table's name. */
export class Session {
  readonly #connection: Connection;
  readonly #tables: LoadedTables;
  readonly #views = new Map<string, Loaded>();
  #prepared: { statement: PreparedStatement; names: string[] } | undefined;

  constructor(connection: Connection, tables: LoadedTables) {
    this.#connection = connection;
    this.#tables = tables;
  }

  async run(job: Job): Promise<RecordBatch[]> {
    const { tables, context } = job;
    checkNames([...tables.keys()], "table");
    const changed = [...tables].filter(([name, table]) => !this.#shows(name, table));
    for (const [name, table] of changed) await this.#show(name, table, context.signal);
    if (changed.length > 0) this.#warnOfTwins(context);
    try {
      return await readResult(await this.#execute(job), tables.values(), context);
    } catch (error) {
      context.signal.throwIfAborted();
      const [bare] = [...tables].find(([, table]) => table.numCols === 0) ?? [];
      if (bare === undefined) throw error;
      const hint = `The table ${quoted(bare)} has no columns: what made it gave no rows, and so did not tell them.`;
      throw new Error(`${(error as Error).message}\n${hint}`, { cause: error });
    }
  }

  close(): void {
    if (this.#prepared) duckdb.destroy_prepare_sync(this.#prepared.statement);
    duckdb.disconnect_sync(this.#connection);
  }

  /** Which columns are keys only the query knows, so all texts are compared. */
  #warnOfTwins(user: Job["context"]): void {
    const all = Array.from(this.#views.values(), ({ spellings }) => spellings);
    const twins = all.flatMap((one, at) => [
      one.twins,
      ...all.slice(at + 1).map((other) => one.twinsWith(other)),
    ]);
    for (const pair of twins) if (pair) user.warn(`In its tables, ${pair}`);
  }

  #shows(name: string, table: Table): boolean {
    const loaded = this.#views.get(name);
    return loaded !== undefined && hasSameCells(loaded.table, table);
  }

  async #show(name: string, table: Table, signal: AbortSignal): Promise<void> {
    const old = this.#views.get(name);
    const loaded = await this.#tables.acquire(table, this.#connection, signal).catch((error: unknown) => {
      throw error instanceof ColumnError
        ? new Error(`In the table ${quoted(name)}: ${error.message}`)
        : error;
    });
    this.#views.set(name, loaded);
    const view = `CREATE OR REPLACE TEMP VIEW ${quoted(name)} AS FROM main.${loaded.name};`;
    await duckdb.query(this.#connection, view + (old ? this.#tables.release(old) : ""));
  }

  async #execute({ query, context }: Job): Promise<Result> {
    const { statement, names } = (this.#prepared ??= await this.#interruptibly(context.signal, () =>
      this.#prepare(query),
    ));
    const variables = names.length > 0 ? await context.variables(names) : {};
    names.forEach((name, at) => {
      if (!Object.hasOwn(variables, name))
        throw new Error(
          `The query has $${name}, but there is no such variable or parameter${suggest(name, Object.keys(variables))}`,
        );
      try {
        duckdb.bind_value(statement, at + 1, sqlValue(variables[name]));
      } catch (error) {
        throw new Error(`$${name} cannot be bound: ${(error as Error).message}`, { cause: error });
      }
    });
    return this.#interruptibly(context.signal, () => duckdb.execute_prepared(statement));
  }

  async #prepare(query: string): Promise<{ statement: PreparedStatement; names: string[] }> {
    const statement = await duckdb.prepare(this.#connection, query);
    if (!QUERIES.includes(duckdb.prepared_statement_type(statement))) {
      duckdb.destroy_prepare_sync(statement);
      throw new Error(`"query": ${NOT_A_QUERY}`);
    }
    const names = Array.from({ length: duckdb.nparams(statement) }, (_, at) =>
      duckdb.parameter_name(statement, at + 1),
    );
    return { statement, names };
  }

  /**
   * Ends the work on a cancel, or when the machine's memory runs short, since DuckDB's limit leaves out its
   * results. DuckDB forgets an interrupt that comes before the work has begun, so it is repeated.
   */
  #interruptibly<T>(signal: AbortSignal, work: () => Promise<T>): Promise<T> {
    return withTurn(signal, async () => {
      let shortage: Error | undefined;
      const timer = setInterval(() => {
        if (signal.aborted || (shortage ??= memoryShortage())) duckdb.interrupt(this.#connection);
      }, LOOK_EVERY_MS);
      try {
        return await work();
      } catch (error) {
        throw shortage ?? error;
      } finally {
        clearInterval(timer);
      }
    });
  }
}
