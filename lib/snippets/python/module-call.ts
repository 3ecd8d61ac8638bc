// For operators that have a Python module of their own. dalsegno/module_call.py is the other end.
import type { RecordBatch, Table } from "apache-arrow";
import type { Awaitable } from "../../../actors/awaitable.ts";
import type { Attempt, Scope, Snippet, SnippetHost, Variables } from "../host.ts";

/** Calls `function(call, ...arguments)`, which gives encoded rows or None. Any failure is the snippet's. */
export interface ModuleCall {
  readonly module: string;
  readonly function: string;
  readonly snippet: Snippet;
  readonly scope?: Scope | undefined;
  /** For a call without a scope, which a timeout must still interrupt. */
  readonly attempt?: Attempt | undefined;
  readonly tables?: readonly Table[];
  /** JSON. */
  readonly arguments?: readonly unknown[];
}

export interface ModuleResult {
  readonly rows: readonly RecordBatch[];
  readonly changes: Variables;
}

export interface PythonHost extends SnippetHost {
  callModule(call: ModuleCall): Awaitable<ModuleResult>;
}

export function isPythonHost(host: SnippetHost): host is PythonHost {
  return "callModule" in host;
}
