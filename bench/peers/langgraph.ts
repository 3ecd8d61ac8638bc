// The row loop as a LangGraph.js cycle: three nodes and a conditional edge, with no checkpointer.
import { Annotation, END, START, StateGraph } from "@langchain/langgraph";
import type { Contender } from "../harness/race.ts";

type Item = Readonly<Record<string, number>>;

const State = Annotation.Root({
  i: Annotation<number>,
  row: Annotation<Item>,
  results: Annotation<Item[]>({ reducer: (kept, added) => kept.concat(added), default: () => [] }),
});

export function langGraphLoop(count: number): Contender["run"] {
  const rows = Array.from({ length: count }, (_, n) => ({ n }));
  const graph = new StateGraph(State)
    .addNode("pick", ({ i }) => ({ row: rows[i]! }))
    .addNode("double", ({ row }) => ({ row: { ...row, double: row["n"]! * 2 } }))
    .addNode("keep", ({ i, row }) => ({ i: i + 1, results: [row] }))
    .addEdge(START, "pick")
    .addEdge("pick", "double")
    .addEdge("double", "keep")
    .addConditionalEdges("keep", ({ i }) => (i < rows.length ? "pick" : END))
    .compile();
  return async () => {
    const { results } = await graph.invoke({ i: 0 }, { recursionLimit: 3 * count + 1 });
    return () => results;
  };
}
