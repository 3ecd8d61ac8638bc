// A loop's four snippets share one language, and the ones left out take that language's defaults.
import type { Table } from "apache-arrow";
import type { Language, Snippet } from "../snippets/host.ts";
import type { Each } from "../operators/loop-start.ts";
import { type Graph, lookUp, type Node } from "./graph.ts";
import type { Problem } from "../validation/workflow-error.ts";

interface Counting {
  readonly table: Table;
  readonly i?: unknown;
}

function counter({ i }: Counting): number {
  if (typeof i === "number" && Number.isInteger(i)) return i;
  throw new ReferenceError(
    `the default needs a whole number "i"; set it in "initialization", or write this snippet`,
  );
}

const counting = { initialization: "i = 0", update: "i += 1" };
/** The defaults as a user would write them. */
export const defaultTexts: Record<Language, Record<string, string>> = {
  python: { ...counting, output: "table.iloc[i]", condition: "i < len(table)" },
  javascript: { ...counting, output: "table.get(i)", condition: "i < table.numRows" },
};

const defaults: Record<Language, Record<string, Snippet["source"]>> = {
  python: defaultTexts.python,
  javascript: {
    initialization: () => ({ i: 0 }),
    // The same row as `table.get(i)`, without leaving Arrow.
    output: (scope: Counting) =>
      counter(scope) < 0 ? null : scope.table.slice(counter(scope), counter(scope) + 1),
    update: (scope: Counting) => ({ i: counter(scope) + 1 }),
    condition: (scope: Counting) => counter(scope) < scope.table.numRows,
  },
};

/** Both ends again, with the loop's language and all the snippets that it runs. */
export function settleLoopSnippets(start: Node, end: Node, problems: Problem[]): [Node, Node] {
  const complain = (message: string): void => void problems.push({ operator: start.id, message });
  const written = [...start.snippets.values(), ...end.snippets.values()];
  // A loop with no snippet of its own behaves alike in both languages, and so does not start Python.
  const language = written.some((snippet) => snippet.language === "python") ? "python" : "javascript";

  if (start.language !== end.language) {
    complain(
      `its language is ${start.language}, but that of its Loop End ${JSON.stringify(end.id)} is ${end.language}; ` +
        `a loop's two ends must agree`,
    );
    return [start, end];
  }
  if (written.some((snippet) => snippet.language !== language)) {
    complain(
      `the loop mixes functions with Python text; for text in JavaScript, set "language": "javascript"`,
    );
  }

  const settle = (node: Node, statements: string, expression: string): Node => {
    const snippets = new Map(node.snippets);
    for (const name of start.properties["each"] ? [] : [statements, expression]) {
      const source = defaults[language][name];
      if (snippets.has(name) || source === undefined) continue;
      const kind = name === statements ? "statements" : "expression";
      snippets.set(name, { operator: node.id, name, kind, source, language, ofLoop: true });
    }
    return { ...node, language, snippets };
  };
  return [settle(start, "initialization", "output"), settle(end, "update", "condition")];
}

/** Tells the snippets of a body which variables the loops around them set to a row. */
export function withCopiedRows(node: Node, nest: readonly string[], nodes: Graph["nodes"]): Node {
  const copied = nest.flatMap((loop) => {
    const each = Object(lookUp(nodes, loop).properties["each"]) as Each;
    return "row" in each ? each.row : "group" in each ? "key" : [];
  });
  if (copied.length === 0 || "role" in node.definition) return node;
  const snippets = new Map([...node.snippets].map(([name, snippet]) => [name, { ...snippet, copied }]));
  return { ...node, snippets };
}
