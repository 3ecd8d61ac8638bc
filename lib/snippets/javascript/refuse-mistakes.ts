// Text that is valid JavaScript, cannot be meant, and would give a wrong result in silence.
import { type AnyNode, getLineInfo } from "acorn";
import { type Snippet, SnippetError } from "../host.ts";
import { localNames, nodesIn, type Parsed } from "./parse-snippet.ts";

export function refuseMistakes(snippet: Snippet, { root, source, bound }: Parsed): void {
  if (isOnlyAFunction(root)) {
    throw new SnippetError(
      snippet,
      "it only makes a function, which nothing calls; as text, write just its body",
    );
  }
  const hasTable = snippet.ofLoop || snippet.kind === "statements";
  if (!hasTable || bound.has("table")) return;
  const nodes = nodesIn(root);
  if (nodes.flatMap(localNames).includes("table")) return;
  const mistake = nodes.find(takesTableForList);
  if (!mistake) return;
  throw new SnippetError(
    snippet,
    `"table" is an Arrow table, which has no ${source.slice(mistake.start, mistake.end)}; ` +
      `use table.numRows, table.get(i) or table.toArray()`,
    getLineInfo(source, mistake.start).line,
  );
}

function isOnlyAFunction(node: AnyNode): boolean {
  if (node.type === "Program") return node.body.length === 1 && node.body.every(isOnlyAFunction);
  if (node.type === "ExpressionStatement" || node.type === "ParenthesizedExpression")
    return isOnlyAFunction(node.expression);
  return node.type === "ArrowFunctionExpression" || node.type === "FunctionExpression";
}

function takesTableForList(node: AnyNode): boolean {
  if (node.type !== "MemberExpression" || node.object.type !== "Identifier" || node.object.name !== "table")
    return false;
  const { property, computed } = node;
  if (!computed) return property.type === "Identifier" && ["length", "size", "iloc"].includes(property.name);
  if (property.type === "Literal") return typeof property.value === "number";
  return property.type === "Identifier" || property.type === "BinaryExpression";
}
