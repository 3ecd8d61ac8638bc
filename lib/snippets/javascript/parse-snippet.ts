// Reads a snippet's text for the names it binds and the columns it reads. Loaded only when there is such text.
import {
  type AnyNode,
  parse,
  parseExpressionAt,
  type Pattern,
  type Program,
  tokenizer,
  tokTypes,
} from "acorn";
import { type Snippet, SnippetError } from "../host.ts";

export interface Parsed {
  readonly root: AnyNode;
  /** Of an expression, without the semicolon or comment after it. */
  readonly source: string;
  /** The top-level statements; none for an expression. */
  readonly statements: Program["body"];
  /** Every identifier, whatever it turns out to refer to. */
  readonly mentioned: ReadonlySet<string>;
  /** Assigned anywhere, or declared at the top level. */
  readonly bound: ReadonlySet<string>;
  /** Given a value outright, as `total += 1` does not. */
  readonly created: ReadonlySet<string>;
  /** Asked about with `typeof`, and so allowed to be missing. */
  readonly probed: ReadonlySet<string>;
  /** The columns read, if `row` is only ever used to read columns by name. */
  readonly columns: ReadonlySet<string> | undefined;
  readonly awaits: boolean;
}

const options = { ecmaVersion: "latest", allowAwaitOutsideFunction: true, preserveParens: true } as const;

export function parseSnippet(snippet: Snippet, source: string): Parsed {
  const root =
    snippet.kind === "expression" ? parseExpression(snippet, source) : parseStatements(snippet, source);
  const statements = root.type === "Program" ? root.body : [];
  const mentioned = new Set<string>();
  const probed = new Set<string>();
  const bound = new Set(statements.flatMap(declaredNames));
  const created = new Set<string>();
  let columns: Set<string> | undefined = new Set();
  let awaits = false;

  function visit(node: AnyNode, inFunction: boolean): void {
    for (const name of assignedNames(node)) {
      bound.add(name);
      if (!("operator" in node) || node.operator === "=") created.add(name);
    }
    if (
      node.type === "UnaryExpression" &&
      node.operator === "typeof" &&
      node.argument.type === "Identifier"
    ) {
      probed.add(node.argument.name);
    }
    if (node.type === "AwaitExpression" || (node.type === "ForOfStatement" && node.await))
      awaits ||= !inFunction;
    const column = columnRead(node);
    if (column !== undefined) return void columns?.add(column);
    if (node.type === "Identifier") {
      mentioned.add(node.name);
      if (node.name === "row" || node.name === "eval") columns = undefined;
    }
    const nested = inFunction || node.type.includes("Function");
    for (const part of partsOf(node)) visit(part, nested);
  }
  visit(root, false);

  if (snippet.ofLoop && bound.has("table")) {
    throw new SnippetError(snippet, `"table" is reserved for the loop's input and cannot be assigned`);
  }
  return {
    root,
    source: root.type === "Program" ? source : source.slice(0, root.end),
    statements,
    mentioned,
    bound,
    created,
    probed,
    columns,
    awaits,
  };
}

function parseStatements(snippet: Snippet, source: string): Program {
  try {
    return parse(source, options);
  } catch (cause) {
    throw syntaxError(snippet, cause);
  }
}

function parseExpression(snippet: Snippet, source: string): AnyNode {
  if (source.trim() === "") throw new SnippetError(snippet, "it is empty, where an expression is due");
  let failure: unknown;
  try {
    const node = parseExpressionAt(source, 0, options);
    const rest = [...tokenizer(source.slice(node.end), options)].filter(({ type }) => type !== tokTypes.semi);
    const assigns = node.type === "AssignmentExpression" || node.type === "UpdateExpression";
    if (rest.length === 0 && !assigns) return node;
  } catch (cause) {
    failure = cause;
  }
  try {
    parse(source, options);
  } catch (cause) {
    throw syntaxError(snippet, failure ?? cause);
  }
  throw new SnippetError(snippet, "it must be one expression, not a statement");
}

function syntaxError(snippet: Snippet, cause: unknown): SnippetError {
  const { message, loc } = cause as SyntaxError & { loc?: { line: number } };
  const reason = message
    .replace(/ \(\d+:\d+\)$/, "")
    .replace(/^'import' and 'export'.*/, `a snippet is no module; to import, write: await import("name")`)
    .replace(/^'return' outside of function/, snippet.name === "code" ? `$&; set "output" instead` : "$&");
  return new SnippetError(snippet, `SyntaxError: ${reason}`, loc?.line);
}

/** The nodes right under this one, but for the names of properties, which refer to nothing. */
function partsOf(node: AnyNode): AnyNode[] {
  const parts = Object.entries(node).filter(
    ([part]) => (part !== "key" && part !== "property") || !("computed" in node) || node.computed,
  );
  return parts.flatMap(([, part]) => part as unknown).filter(isNode);
}

export function nodesIn(root: AnyNode | undefined): AnyNode[] {
  const nodes = root ? [root] : [];
  for (const node of nodes) for (const part of partsOf(node)) nodes.push(part);
  return nodes;
}

/** The parameters or the variables that this very node declares. */
export function localNames(node: AnyNode): string[] {
  const patterns = "params" in node ? node.params : node.type === "VariableDeclarator" ? [node.id] : [];
  return patterns.flatMap(patternNames);
}

function isNode(value: unknown): value is AnyNode {
  return typeof (value as Partial<AnyNode> | null | undefined)?.type === "string";
}

function columnRead(node: AnyNode): string | undefined {
  if (node.type !== "MemberExpression" || node.object.type !== "Identifier" || node.object.name !== "row")
    return;
  const { property, computed } = node;
  if (!computed) return property.type === "Identifier" ? property.name : undefined;
  return property.type === "Literal" && typeof property.value === "string" ? property.value : undefined;
}

/** For an expression such as `row.a` or `row.a ?? row.b`: the columns whose cells it passes on. */
export function copiedColumns(node: AnyNode): string[] | undefined {
  if (node.type === "ParenthesizedExpression" || node.type === "ChainExpression")
    return copiedColumns(node.expression);
  if (node.type === "Literal" && node.raw === "null") return [];
  if (node.type === "LogicalExpression" && node.operator !== "&&") {
    const [left, right] = [copiedColumns(node.left), copiedColumns(node.right)];
    return left && right && [...left, ...right];
  }
  const column = columnRead(node);
  return column === undefined ? undefined : [column];
}

export function declaredNames(node: AnyNode): string[] {
  if (node.type === "VariableDeclaration") return node.declarations.flatMap(({ id }) => patternNames(id));
  return (node.type === "FunctionDeclaration" || node.type === "ClassDeclaration") && node.id
    ? [node.id.name]
    : [];
}

export function assignedNames(node: AnyNode): string[] {
  if (node.type === "AssignmentExpression") return patternNames(node.left);
  if (node.type === "UpdateExpression") return patternNames(node.argument);
  return node.type === "ForOfStatement" || node.type === "ForInStatement" ? patternNames(node.left) : [];
}

export function patternNames(node: Pattern | AnyNode | null): string[] {
  switch (node?.type) {
    case "Identifier":
      return [node.name];
    case "ParenthesizedExpression":
      return patternNames(node.expression);
    case "AssignmentPattern":
      return patternNames(node.left);
    case "RestElement":
      return patternNames(node.argument);
    case "ArrayPattern":
      return node.elements.flatMap(patternNames);
    case "ObjectPattern":
      return node.properties.flatMap((each) => patternNames(each.type === "Property" ? each.value : each));
    default:
      return [];
  }
}
