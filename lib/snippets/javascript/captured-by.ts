// What a function of `initialization` may have changed, of all that it closes over and that no variable names.
import type { AnyNode } from "acorn";
import { type EnclosingScope, scopesOf } from "./scopes-of.ts";
import { parseFunction } from "./keeps-state.ts";
import { localNames, nodesIn, patternNames } from "./parse-snippet.ts";

export interface Captured {
  /** Objects, which a resume can fill anew. Each key is the function's, a dot, and the name in its text. */
  readonly objects: Map<string, object>;
  /** What the names that are assigned now hold, but for caches. Nothing outside a closure can assign them. */
  readonly bindings: unknown[];
}

interface Habits {
  readonly names: ReadonlySet<string>;
  /** For each name that it assigns, whether that only fills a cache. */
  readonly assigned: ReadonlyMap<string, boolean>;
  readonly changesInPlace: boolean;
}

const CHANGES =
  /^(?:add|assign|clear|copyWithin|delete|fill|next|pop|push|reverse|set.*|shift|sort|splice|unshift)$/;
const habits = new WeakMap<object, Habits>();

/** `initialization` is its source. What a function there closes over is older than the run, and not the loop's. */
export function capturedBy(
  made: ReadonlyMap<string, object>,
  initialization: unknown,
): Map<string, Captured> {
  const older = typeof initialization === "function" ? scopesOf(initialization) : [];
  const reached = Array.from(made, ([name, code]) => ({ name, ...reach(name, code, older) }));
  // One function may change what another only reads.
  const all = reached.flatMap((each) => each.habits);
  const changesInPlace = all.some((each) => each.changesInPlace);
  return new Map(
    reached.map(({ name, slots, habits: own }) => {
      const captured: Captured = { objects: new Map(), bindings: [] };
      for (const { key, inner, value } of slots) {
        const fills = all.flatMap(({ assigned }) => assigned.get(inner) ?? []);
        const isCache = fills.every(Boolean) && !(isObject(value) && own.some((each) => each.changesInPlace));
        if (fills.length > 0 && !isCache) captured.bindings.push(value);
        // A table that is only looked up in may be large.
        if (fills.length === 0 && changesInPlace && isObject(value)) captured.objects.set(key, value);
      }
      return [name, captured];
    }),
  );
}

/** All that a function closes over, itself and through the functions among that. */
function reach(name: string, code: object, older: readonly EnclosingScope[]) {
  const functions = new Map([[code, name]]);
  const slots: { key: string; inner: string; value: unknown }[] = [];
  for (const [each, path] of functions) {
    const scopes = scopesOf(each);
    // Text runs `with` the loop's variables, which lie outside all that it declares.
    const end = scopes.findIndex(({ description }) => !/^(?:Closure|Block|Catch)/.test(description));
    for (const inner of habitsOf(each).names) {
      const scope = scopes.slice(0, Math.max(0, end)).find(({ object }) => Object.hasOwn(object, inner));
      if (!scope) continue;
      const [key, value] = [`${path}.${inner}`, scope.object[inner]];
      const isOlder = older.some(
        ({ description, object }) =>
          description === scope.description &&
          Object.hasOwn(object, inner) &&
          Object.is(object[inner], value),
      );
      if (isOlder) continue;
      slots.push({ key, inner, value });
      if (typeof value === "function" && !functions.has(value)) functions.set(value, key);
    }
  }
  return { slots, habits: Array.from(functions.keys(), habitsOf) };
}

function isObject(value: unknown): value is object {
  return typeof value === "object" && value !== null;
}

function habitsOf(code: object): Habits {
  if (!habits.has(code)) habits.set(code, readHabits(Function.prototype.toString.call(code)));
  return habits.get(code)!;
}

function readHabits(text: string): Habits {
  const root = parseFunction(text);
  const nodes = nodesIn(root);
  const declared = new Set(nodes.flatMap(localNames));
  const assigned = new Map<string, boolean>();
  let changesInPlace = false;
  for (const node of nodes) {
    const target = targetOf(node);
    if (target && nodesIn(target).some(({ type }) => type === "MemberExpression")) changesInPlace = true;
    for (const name of patternNames(target ?? null)) {
      const fills =
        node.type === "AssignmentExpression" &&
        node.right.type !== "Literal" &&
        !namesIn(node.right).some((each) => declared.has(each)) &&
        (["??=", "||="].includes(node.operator) || nodes.some((each) => guards(each, node, name)));
      assigned.set(name, fills && (assigned.get(name) ?? true));
    }
  }
  return { names: new Set(namesIn(root)), assigned, changesInPlace };
}

function targetOf(node: AnyNode): AnyNode | undefined {
  if (node.type === "AssignmentExpression") return node.left;
  if (node.type === "UpdateExpression") return node.argument;
  if (node.type === "UnaryExpression" && node.operator === "delete") return node.argument;
  if (node.type !== "CallExpression" || node.callee.type !== "MemberExpression") return undefined;
  const { property } = node.callee;
  return property.type === "Identifier" && CHANGES.test(property.name) ? node.callee : undefined;
}

function guards(node: AnyNode, inner: AnyNode, name: string): boolean {
  const isAround = node.start <= inner.start && inner.end <= node.end;
  return isAround && node.type === "IfStatement" && namesIn(node.test).includes(name);
}

function namesIn(root: AnyNode | undefined): string[] {
  return nodesIn(root).flatMap((node) => (node.type === "Identifier" ? node.name : []));
}
