// Reading a column that a function never looks at can cost more than the function. Its text often tells which.
import { parseExpressionAt } from "acorn";
import type { Snippet } from "../host.ts";
import { parseSnippet } from "./parse-snippet.ts";

/** For `({ row }) => …` that only ever writes `row.name`: those names. Undefined whenever there is doubt. */
export function columnsOfFunction(snippet: Snippet): ReadonlySet<string> | undefined {
  const text = Function.prototype.toString.call(snippet.source);
  try {
    const node = parseExpressionAt(text, 0, { ecmaVersion: "latest" });
    const [scope] = node.type === "ArrowFunctionExpression" ? node.params : [];
    if (scope?.type !== "ObjectPattern") return undefined;
    const isPlain = scope.properties.every((each) => each.type === "Property" && each.shorthand);
    const row = scope.properties.find(({ start, end }) => text.slice(start, end) === "row");
    if (!isPlain || !row) return undefined;
    // With the parameter renamed, any `row` that is left is a use.
    const renamed = `${text.slice(0, row.start)}$row${text.slice(row.end)}`;
    return parseSnippet({ ...snippet, kind: "expression", ofLoop: false }, renamed).columns;
  } catch {
    // A method, a bound function or newer syntax. It gets whole rows.
    return undefined;
  }
}
