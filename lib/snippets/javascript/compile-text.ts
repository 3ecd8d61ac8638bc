// Turns a snippet's text into functions. Every wrapper stays on the first line, so that line numbers are the user's.
import type { AnyNode } from "acorn";
import type { Snippet, Variables } from "../host.ts";
import { Opaque } from "../../tables/opaque.ts";
import type { Compiled } from "./compiled.ts";
import { copiedColumns, declaredNames, nodesIn, type Parsed, parseSnippet } from "./parse-snippet.ts";
import { refuseMistakes } from "./refuse-mistakes.ts";
import { topLevelCode } from "./top-level-code.ts";

type Evaluated = (...given: object[]) => unknown;

let compiledSoFar = 0;

export function compileText(snippet: Snippet, written: string, directory = ""): Compiled {
  const asWritten = parseSnippet(snippet, written);
  const source = importsFrom(directory, written, asWritten.root);
  const parsed = source === written ? asWritten : parseSnippet(snippet, source);
  refuseMistakes(snippet, parsed);
  const url = `snippet-${++compiledSoFar}`;
  // Running the user's code is the purpose here. Indirect, so that it sees none of ours.
  // oxlint-disable-next-line no-eval
  const evaluate = (code: string): Evaluated => (0, eval)(`(${code})\n//# sourceURL=${url}`) as Evaluated;
  const async = parsed.awaits ? "async " : "";
  const expression = `(${parsed.source})`;

  /** Variables become locals, which is as fast as JavaScript gets, and cannot be assigned through. */
  const withLocals = (
    given: string,
    body: (locals: readonly string[], context: string) => string,
  ): ((scope: Variables) => Evaluated) => {
    const names = [...parsed.mentioned].filter((name) => name !== given);
    const makers = new Map<string, Evaluated>();
    return (scope) => {
      const locals = names.filter((name) => name in scope);
      for (const name of locals) refuseOpaque(name, scope[name]);
      const list = locals.join(", ");
      const context = locals.includes("dalsegno") ? "" : "dalsegno";
      const make = makers.get(list) ?? evaluate(`function ({ ${list} }) { ${body(locals, context)} }`);
      makers.set(list, make);
      return make(scope) as Evaluated;
    };
  };

  let onVariables: Evaluated | undefined;
  const script = withLocals("output", (locals, context) => {
    const declared = new Set(parsed.statements.flatMap(declaredNames));
    const fresh = [...new Set([...parsed.created, "output"])].filter(
      (name) => !declared.has(name) && !locals.includes(name),
    );
    const declarations = fresh.length > 0 ? `let ${fresh.join(", ")};` : "";
    return `${declarations} return (${context}) => ${async}() => { ${source}\n; return output; };`;
  });

  return {
    url,
    slots: parsed,
    copies: copiedColumns(parsed.root),
    columns: parsed.columns,
    ignoresContext: !parsed.mentioned.has("dalsegno"),
    code: snippet.name === "initialization" ? topLevelCode(parsed) : undefined,
    runOnVariables(variables) {
      const body = (): string =>
        snippet.kind === "expression" ? `return ${expression};` : asAssignments(parsed);
      onVariables ??= evaluate(`${async}function () { with (arguments[0]) { ${body()}\n} }`);
      return onVariables(variables);
    },
    runScript: (scope, context) => (script(scope)(context) as Evaluated)(),
    forRows: withLocals(
      "row",
      (_, context) => `return ${async}(row, ${context}) => { "use strict"; return ${expression}; };`,
    ),
  };
}

function refuseOpaque(name: string, value: unknown): void {
  if (value instanceof Opaque) {
    throw new TypeError(
      `the variable ${JSON.stringify(name)} is ${value.description}, which JavaScript cannot read`,
    );
  }
}

/** What a loop's snippet declares at its top level is a variable of the loop, as it is in Python. */
function asAssignments({ source, statements }: Parsed): string {
  let code = source;
  const replace = (start: number, end: number, text: string): void => {
    code = code.slice(0, start) + text + code.slice(end);
  };
  let functions = "";
  for (const statement of statements.toReversed()) {
    if (statement.type === "FunctionDeclaration") {
      functions += `arguments[0].${statement.id.name} = ${statement.id.name}; `;
    } else if (statement.type === "ClassDeclaration") {
      replace(statement.end, statement.end, ";");
      replace(statement.start, statement.start, `;${statement.id.name} = `);
    } else if (statement.type === "VariableDeclaration") {
      replace(statement.end, statement.end, ";");
      for (const { start, end, init } of statement.declarations.toReversed()) {
        replace(end, end, init ? ")" : " = undefined)");
        replace(start, start, "(");
      }
      replace(statement.start, statement.start + statement.kind.length, ";");
    }
  }
  return functions + code;
}

/** The text with each `import("./…")` starting from `directory`. In evaluated code it would start from our own file. */
function importsFrom(directory: string, source: string, root: AnyNode): string {
  const url = typeof process === "object" && process.getBuiltinModule?.("node:url");
  if (!url) return source;
  const starts = nodesIn(root)
    .flatMap((node) => (node.type === "ImportExpression" ? node.source.start : []))
    .filter((start) => /^["'`]\.\.?\//.test(source.slice(start, start + 4)))
    .toSorted((a, b) => b - a);
  if (starts.length === 0) return source;
  const folder = url.pathToFileURL(`${directory || "."}/`).href.replaceAll("'", "%27");
  return starts.reduce((text, start) => text.slice(0, start + 1) + folder + text.slice(start + 1), source);
}
