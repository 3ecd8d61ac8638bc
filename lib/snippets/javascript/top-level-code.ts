// The code that running `initialization` text again brings back as it was, because it can keep nothing of its own.
import type { AnyNode } from "acorn";
import { assignedNames, declaredNames, nodesIn, type Parsed, patternNames } from "./parse-snippet.ts";

export type CodeKind = "imported" | "defined";

/** The names that are only ever bound at the top level, to an import, a function or a class. */
export function topLevelCode({ root, statements }: Parsed): Map<string, CodeKind> {
  const bindings = statements.flatMap(bindingsIn);
  const code = new Map<string, CodeKind>();
  const others = nodesIn(root)
    .filter((node) => !bindings.some((binding) => binding.node === node))
    .flatMap(assignedNames);
  for (const { names, kind } of bindings) {
    if (kind) for (const name of names) code.set(name, kind);
    else others.push(...names);
  }
  for (const name of others) code.delete(name);
  return code;
}

function bindingsIn(node: AnyNode): { node: AnyNode; names: string[]; kind: CodeKind | undefined }[] {
  switch (node.type) {
    case "ExpressionStatement":
    case "ParenthesizedExpression":
      return bindingsIn(node.expression);
    case "SequenceExpression":
      return node.expressions.flatMap(bindingsIn);
    case "VariableDeclaration":
      return node.declarations.flatMap(bindingsIn);
    case "VariableDeclarator":
      return node.init ? [{ node, names: patternNames(node.id), kind: kindOf(node.init) }] : [];
    case "AssignmentExpression":
      return [{ node, names: patternNames(node.left), kind: kindOf(node.right) }];
    default:
      return [{ node, names: declaredNames(node), kind: kindOf(node) }];
  }
}

function kindOf(node: AnyNode): CodeKind | undefined {
  switch (node.type) {
    case "ParenthesizedExpression":
      return kindOf(node.expression);
    case "MemberExpression":
      return kindOf(node.object) === "imported" ? "imported" : undefined;
    case "AwaitExpression":
      return node.argument.type === "ImportExpression" ? "imported" : undefined;
    case "ClassDeclaration":
    case "ClassExpression": {
      // A static field is state, and a private one could not even be seen to change. Nor could a mixin's closure.
      const hasState =
        node.superClass?.type === "CallExpression" ||
        node.body.body.some(
          (part) => part.type === "StaticBlock" || (part.type === "PropertyDefinition" && part.static),
        );
      return hasState ? undefined : "defined";
    }
    default:
      return node.type.includes("Function") ? "defined" : undefined;
  }
}
