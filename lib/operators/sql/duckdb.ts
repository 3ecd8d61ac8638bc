// DuckDB's C interface. @duckdb/node-api wraps it, but moves values one at a time, and we move whole buffers.
import { createRequire } from "node:module";
import type * as bindings from "@duckdb/node-bindings";

function load(): typeof bindings {
  try {
    // The bindings are the peer's own dependency, which a strict package manager shows only to it.
    const peer = createRequire(import.meta.url).resolve("@duckdb/node-api");
    return createRequire(peer)("@duckdb/node-bindings") as typeof bindings;
  } catch (error) {
    const reason = (error as Error).message.split("\n")[0];
    throw new Error(`"sql" needs DuckDB: npm install @duckdb/node-api (${reason})`, { cause: error });
  }
}

export const duckdb = load();
