// Functions and modules are never stored. `initialization` makes its own again, and of `update` only the statement
// that defined one is run again. What neither can bring back fails by name, and only if it is used.
import type { AnyNode } from "acorn";
import type { Snippet, Variables } from "../host.ts";
import { compileText } from "./compile-text.ts";
import type { Compiled } from "./compiled.ts";
import { keepsState } from "./keeps-state.ts";
import { declaredNames, parseSnippet, patternNames } from "./parse-snippet.ts";

export type SavedCode =
  | readonly ["deleted"]
  /** Which of the definitions of that name in that operator's `update`. */
  | readonly ["defined", operator: string, which: number]
  | readonly ["lost", reason: string];

interface Origin {
  readonly isInitial: boolean;
  /** Whether `initialization` is text, in which a function assigns the loop's variables by name. */
  readonly isText: boolean;
  readonly update: Snippet | undefined;
}

interface Definition {
  readonly names: readonly string[];
  readonly statement: string;
  /** The function's own text. An import has none. */
  readonly text?: string;
}

export const HAS_STATE: SavedCode = ["lost", "keeps state of its own; keep that in a variable"];

const definitions = new WeakMap<Snippet, readonly Definition[]>();

/** Nothing, if running `initialization` brings it back. */
export function saveCode(
  name: string,
  code: object,
  origin: Origin,
  variables: Variables,
): SavedCode | undefined {
  const { isInitial, isText, update } = origin;
  const text = typeof code === "function" ? Function.prototype.toString.call(code) : undefined;
  if (isInitial) {
    const isLost = text !== undefined && keepsState(text, variables, isText);
    return isLost ? HAS_STATE : undefined;
  }
  const candidates = definitionsIn(update).filter(({ names }) => names.includes(name));
  const exact = candidates.findIndex((each) => text !== undefined && each.text === text);
  const imports = new Set(candidates.filter((each) => each.text === undefined).map((each) => each.statement));
  const which = exact < 0 && imports.size === 1 ? candidates.findIndex((each) => !each.text) : exact;
  if (update && which >= 0) return ["defined", update.operator, which];
  return ["lost", "was made after initialization; make it there"];
}

export function definitionOf(
  name: string,
  snippet: Snippet | undefined,
  which: number,
): { snippet: Snippet; compiled: Compiled } | undefined {
  const definition = definitionsIn(snippet).filter(({ names }) => names.includes(name))[which];
  return snippet && definition && { snippet, compiled: compileText(snippet, definition.statement) };
}

export function standIn(name: string, saved: SavedCode): object {
  const reason = saved[0] === "lost" ? saved[1] : "update no longer defines";
  const refuse = (): never => {
    throw new Error(`the variable ${JSON.stringify(name)} could not be stored: it holds code that ${reason}`);
  };
  return new Proxy(function () {}, {
    apply: refuse,
    construct: refuse,
    get: (target, key): unknown =>
      typeof key === "symbol" || key === "then" || key in target ? Reflect.get(target, key) : refuse(),
  });
}

function definitionsIn(snippet: Snippet | undefined): readonly Definition[] {
  if (typeof snippet?.source !== "string") return [];
  const { source } = snippet;
  const textOf = ({ start, end }: AnyNode): string => source.slice(start, end);

  function binding(target: AnyNode, value: AnyNode | null | undefined): Definition[] {
    const found = value && {
      names: patternNames(target),
      statement: `(${textOf(target)} = ${textOf(value)})`,
    };
    if (value?.type.endsWith("FunctionExpression")) return [{ ...found!, text: textOf(value) }];
    const imported = value?.type === "AwaitExpression" && value.argument;
    return imported && imported.type === "ImportExpression" && imported.source.type === "Literal"
      ? [found!]
      : [];
  }

  function within(node: AnyNode | null | undefined): Definition[] {
    switch (node?.type) {
      case "FunctionDeclaration":
      case "ClassDeclaration":
        return [{ names: declaredNames(node), statement: textOf(node), text: textOf(node) }];
      case "VariableDeclaration":
        return node.declarations.flatMap(({ id, init }) => binding(id, init));
      case "ExpressionStatement":
      case "ParenthesizedExpression":
        return within(node.expression);
      case "AssignmentExpression":
        return binding(node.left, node.right);
      case "IfStatement":
        return [node.consequent, node.alternate].flatMap(within);
      case "BlockStatement":
        // A function could close over what the block declares.
        return node.body.some((each) => declaredNames(each).length > 0) ? [] : node.body.flatMap(within);
      default:
        return [];
    }
  }

  if (!definitions.has(snippet))
    definitions.set(snippet, parseSnippet(snippet, source).statements.flatMap(within));
  return definitions.get(snippet)!;
}
