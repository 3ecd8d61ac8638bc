// What the text of a function or a class shows that it may change.
import type { AnyNode } from "acorn";
import { parseFunction } from "./keeps-state.ts";
import { localNames, nodesIn, patternNames } from "./parse-snippet.ts";

export interface Habits {
  readonly names: ReadonlySet<string>;
  /** For each name that it assigns, whether that only fills a cache. A field's name begins with a dot. */
  readonly assigned: ReadonlyMap<string, boolean>;
  /** The names that it returns, so that any snippet can change what they hold. */
  readonly returned: ReadonlySet<string>;
  readonly changesInPlace: boolean;
}

const CHANGES =
  /^(?:add|assign|clear|copyWithin|define.*|delete|fill|next|pop|push|reverse|set.*|shift|sort|splice|unshift|write.*)$/;
const MAKES = /^(?:Call|New|Import|TaggedTemplate|Object|Array|.*Function)Expression$/;
const known = new WeakMap<object, Habits>();

export function habitsOf(code: object): Habits {
  if (!known.has(code)) known.set(code, readHabits(Function.prototype.toString.call(code)));
  return known.get(code)!;
}

function readHabits(text: string): Habits {
  const root = parseFunction(text);
  const nodes = nodesIn(root);
  const declared = new Set(nodes.flatMap(localNames));
  const constructors = nodes.filter(
    (node) => node.type === "MethodDefinition" && node.kind === "constructor",
  );
  const functions = nodes.filter((node) => "params" in node);
  const fresh = new Set(nodes.flatMap(declaredFresh));
  const assigned = new Map<string, boolean>();
  let changesInPlace = CHANGES.test(/^function (\w+)\(\) { \[native code/.exec(text)?.[1] ?? "");
  for (const node of nodes) {
    const target = targetOf(node);
    if (!target) continue;
    const within = functions.findLast((each) => isAround(each, node));
    const constructs = constructors.some((each) => "value" in each && each.value === within);
    const object = "object" in target ? target.object : undefined;
    if (
      object?.type === "Identifier" ? fresh.has(object.name) : constructs && object?.type === "ThisExpression"
    )
      continue;
    if (nodesIn(target).some(({ type }) => type === "MemberExpression")) changesInPlace = true;
    for (const name of node.type === "CallExpression" ? [] : assignedBy(target)) {
      const fills =
        node.type === "AssignmentExpression" &&
        nodesIn(node.right).some(({ type }) => MAKES.test(type)) &&
        !namesIn(node.right).some((each) => each === name || declared.has(each)) &&
        (["??=", "||="].includes(node.operator) ||
          (node.operator === "=" && nodes.some((each) => guards(each, node, name))));
      assigned.set(name, fills && (assigned.get(name) ?? true));
    }
  }
  return {
    names: new Set(namesIn(root)),
    assigned,
    returned: new Set(nodes.flatMap(returnedBy)),
    changesInPlace,
  };
}

function targetOf(node: AnyNode): AnyNode | undefined {
  if (node.type === "AssignmentExpression") return node.left;
  if (node.type === "UpdateExpression") return node.argument;
  if (node.type === "UnaryExpression" && node.operator === "delete") return node.argument;
  if (node.type !== "CallExpression" || node.callee.type !== "MemberExpression") return undefined;
  const { property } = node.callee;
  return property.type === "Identifier" && CHANGES.test(property.name) ? node.callee : undefined;
}

/** As in `const all = []`, which is the function's own to change. */
function declaredFresh(node: AnyNode): string[] {
  const isFresh =
    node.type === "VariableDeclarator" && /^(?:Array|Object)Expression$/.test(node.init?.type ?? "");
  return isFresh ? nameOf(node.id) : [];
}

function assignedBy(target: AnyNode): string[] {
  if (!target.type.endsWith("Pattern")) return nameOf(target);
  return [...patternNames(target), ...namesIn(target).filter((name) => name.startsWith("."))];
}

function returnedBy(node: AnyNode): string[] {
  if (node.type === "ArrowFunctionExpression") return nameOf(node.body);
  return node.type === "ReturnStatement" && node.argument ? nameOf(node.argument) : [];
}

function guards(node: AnyNode, inner: AnyNode, name: string): boolean {
  return isAround(node, inner) && node.type === "IfStatement" && namesIn(node.test).includes(name);
}

function isAround(node: AnyNode, inner: AnyNode): boolean {
  return node.start <= inner.start && inner.end <= node.end;
}

function namesIn(root: AnyNode | undefined): string[] {
  return nodesIn(root).flatMap(nameOf);
}

function nameOf(node: AnyNode): string[] {
  if (node.type === "Identifier") return [node.name];
  if (node.type !== "MemberExpression" || node.computed || !("name" in node.property)) return [];
  return [`${node.property.type === "PrivateIdentifier" ? ".#" : "."}${node.property.name}`];
}
