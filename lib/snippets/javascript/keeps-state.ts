// A function's text can show that it counts on something outside it, even in a module or a class's instance.
import { type AnyNode, parseExpressionAt } from "acorn";
import type { Variables } from "../host.ts";
import { localNames, nodesIn, patternNames } from "./parse-snippet.ts";

/** Logical assignments fill a cache, which does no harm. */
const ACCUMULATES = /^(?:[-+*/%^|&]|\*\*|<<|>>>?)=$/;

/**
 * Whether it works a new value out of the old one of something that is neither its own nor one of the variables.
 * `byName` says that assigning a variable's name assigns the variable.
 */
export function keepsState(text: string, variables: Variables, byName: boolean): boolean {
  const nodes = nodesIn(parseFunction(text));
  const declared = new Set(nodes.flatMap(localNames));
  return nodes.some((node) => {
    const target = advancedBy(node);
    let root = target;
    while (root?.type === "MemberExpression") root = root.object;
    // Not even the inspector finds an arrow function's `this`.
    if (root?.type === "ThisExpression")
      return nodes.every(({ type }) => type !== "FunctionExpression" && type !== "ClassExpression");
    if (root?.type !== "Identifier" || declared.has(root.name)) return false;
    return !Object.hasOwn(variables, root.name) || (!byName && root === target);
  });
}

export function parseFunction(text: string): AnyNode | undefined {
  return parsed(text) ?? parsed(`({ ${text} })`);
}

function parsed(text: string): AnyNode | undefined {
  try {
    const node = parseExpressionAt(text, 0, { ecmaVersion: "latest" });
    return node.end === text.length ? node : undefined;
  } catch {
    // A method, or a native function.
    return undefined;
  }
}

function advancedBy(node: AnyNode): AnyNode | undefined {
  if (node.type === "UpdateExpression") return node.argument;
  if (node.type === "CallExpression" && node.callee.type === "MemberExpression") {
    const { property } = node.callee;
    return property.type === "Identifier" && ["pop", "shift"].includes(property.name)
      ? node.callee
      : undefined;
  }
  if (node.type !== "AssignmentExpression") return undefined;
  const [name] = patternNames(node.left);
  const readsItself = nodesIn(node.right).some((each) => each.type === "Identifier" && each.name === name);
  return ACCUMULATES.test(node.operator) || readsItself ? node.left : undefined;
}
