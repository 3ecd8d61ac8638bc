// Drives a Python host as the operators do, with little ceremony.
import { setTimeout as sleep } from "node:timers/promises";
import type { Table } from "apache-arrow";
import { suite, type Test } from "uvu";
import * as assert from "uvu/assert";
import type { PythonOptions } from "../../../lib/snippets/python/options.ts";
import { createPythonHost } from "../../../lib/snippets/python/python-host.ts";
import type { Namespace, Scope, Snippet, SnippetHost } from "../../../lib/snippets/host.ts";
import { cellsOf } from "../../../lib/tables/cell-reader.ts";
import { rowsOf } from "../../../lib/tables/row-reader.ts";
import { tableOf } from "../../../lib/tables/table-of.ts";
import { toBatches } from "../../../lib/tables/to-batches.ts";
import { withPrograms } from "../../support/programs.ts";

const snippet = (kind: Snippet["kind"], source: string, name: string, ofLoop: boolean): Snippet => ({
  operator: "step",
  name,
  language: "python",
  kind,
  ofLoop,
  source,
});

export const statements = (source: string, name = "update", ofLoop = true) =>
  snippet("statements", source, name, ofLoop);
export const expression = (source: string, name = "output", ofLoop = true) =>
  snippet("expression", source, name, ofLoop);

export const tableFrom = (rows: object[]): Table => tableOf(toBatches(rows));
export const THREE = tableFrom([{ n: 1 }, { n: 2 }, { n: 3 }]);

export class Python {
  printed = "";
  host!: SnippetHost;

  static async open(python?: PythonOptions, directory?: string): Promise<Python> {
    const opened = new Python();
    opened.host = await createPythonHost({ python, directory, print: (text) => (opened.printed += text) });
    return opened;
  }

  async enter(initialization: string, table = THREE, outer: Scope = []): Promise<Namespace> {
    const namespace = this.host.createNamespace(table, outer);
    await namespace.initialize(statements(initialization, "initialization"));
    return namespace;
  }

  async variables(initialization: string, table = THREE, outer: Scope = []) {
    return { ...(await (await this.enter(initialization, table, outer)).read()) };
  }

  async output(source: string, table = THREE): Promise<Table> {
    return tableOf(await this.host.createNamespace(table, []).output(expression(source)));
  }

  async script(source: string, table = THREE, scope: Scope = []): Promise<Table> {
    const code = statements(source, "code", false);
    return tableOf(await this.host.script(code, new Map([["table", table]]), scope));
  }

  async column(source: string, table = THREE, scope: Scope = []) {
    const column = expression(source, "columns.result", false);
    assert.equal(await this.host.compile([column]), []);
    return (await this.host.map([column], table.batches[0]!, scope))[0]!;
  }

  async cells(source: string, table = THREE, scope: Scope = []) {
    return cellsOf(await this.column(source, table, scope));
  }

  close() {
    return this.host.close();
  }
}

export const rows = (table: Table) => rowsOf(table.batches);

export async function failure(work: () => unknown): Promise<Error & { line?: number; snippet?: Snippet }> {
  try {
    await work();
  } catch (error) {
    return error as Error;
  }
  throw new Error("It should have failed");
}

export interface Context {
  python: Python;
}

function withHost(test: Test<Context>, options: PythonOptions): Test<Context> {
  test.before.each(async (context) => void (context.python = await Python.open(options)));
  test.after.each((context) => context.python.close());
  return test;
}

/** A suite whose tests each get a host, and the options that it was opened with. */
export function onPyodide(title: string) {
  return { test: withHost(suite<Context>(`${title}, on Pyodide`), {}), options: {} as PythonOptions };
}

export function onCpython(title: string) {
  const { test, paths } = withPrograms(suite<Context>(`${title}, on CPython`), ["python"]);
  const options: PythonOptions = { executable: paths.python };
  return { test: withHost(test, options), options };
}

export const onBoth = (title: string) => [onPyodide(title), onCpython(title)];

/** Suites without a host, for tests that make whole runs. */
export function onEachInterpreter(title: string): { test: Test; python: PythonOptions }[] {
  const { test, paths } = withPrograms(suite(`${title}, on CPython`), ["python"]);
  return [
    { test: suite(`${title}, on Pyodide`), python: {} },
    { test, python: { executable: paths.python } },
  ];
}

/** For what differs between pandas' major versions. DALSEGNO_PANDAS2 names a Python that has pandas 2. */
export function onEachPandas(title: string) {
  const executable = process.env["DALSEGNO_PANDAS2"];
  const older = suite<Context>(`${title}, on pandas 2`);
  const skip = (name = ""): void => {
    console.log(`skipped: ${name} (needs DALSEGNO_PANDAS2)`);
    older.skip(name);
  };
  const test = executable ? withHost(older, { executable }) : Object.assign(skip, older);
  return [onCpython(title), { test, options: { executable } }];
}

export async function until(holds: () => boolean): Promise<void> {
  for (let tries = 0; !holds(); tries++) {
    assert.ok(tries < 6000, `${String(holds)} never came to hold`);
    await sleep(10);
  }
}
