import { duckdb } from "./duckdb.ts";
import { openDatabase } from "./open-database.ts";

const QUERY = /^(select|from|with|values|table|(un)?pivot(_\w+)?|describe|summarize)$/i;
/** A `$name`, or else a comment, a text or a quoted name, in which none counts. */
const VARIABLE = /--.*|\/\*[^]*?\*\/|'[^']*'|"[^"]*"|\$(\w*)\$[^]*?\$\1\$|\$(?<name>[\p{L}\w]+)/gu;
export const NOT_A_QUERY = "it must only give rows, as SELECT and PIVOT do, and change nothing";

/** What is wrong with a query, as far as it shows without its tables. */
export async function queryProblems(query: string): Promise<string[]> {
  if (query.includes("\0")) return ["it holds a NUL character"];
  const words = query.replace(/--.*|\/\*[^]*?\*\//g, " ");
  if (/^[\s;]*$/.test(words)) return ["it holds no statement"];
  const database = await openDatabase({ threads: "1" });
  const connection = await duckdb.connect(database);
  try {
    const { statement_count: count, extracted_statements: parsed } = await duckdb.extract_statements(
      connection,
      query,
    );
    if (count === 0) return [duckdb.extract_statements_error(parsed)];
    if (count > 1) return [`it holds ${count} statements. Write one, with WITH for its steps`];
    return QUERY.test(/\w+/.exec(words)![0]) ? twinVariables(query) : [NOT_A_QUERY];
  } finally {
    duckdb.disconnect_sync(connection);
    duckdb.close_sync(database);
  }
}

/** DuckDB would give both the value of the first. */
function twinVariables(query: string): string[] {
  const names = new Set(Array.from(query.matchAll(VARIABLE), ({ groups }) => groups!.name ?? ""));
  const first = new Map<string, string>();
  for (const name of names) {
    const twin = first.get(name.toLowerCase());
    if (twin) return [`SQL ignores case, so it cannot tell $${twin} from $${name}. Rename one of them`];
    first.set(name.toLowerCase(), name);
  }
  return [];
}
