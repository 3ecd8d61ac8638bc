// Tasks of LangGraph.js's functional API, with its SQLite checkpointer and its default durability.
import { entrypoint, task } from "@langchain/langgraph";
import { SqliteSaver } from "@langchain/langgraph-checkpoint-sqlite";
import type { Lane } from "../journal/calls.ts";

export function langGraphLane(path: string): Lane {
  const double = task("double", async (n: number) => n * 2);
  const checkpointer = SqliteSaver.fromConnString(path);
  const workflow = entrypoint({ name: "lane", checkpointer }, async (numbers: number[]) => {
    const doubles = [];
    for (const n of numbers) doubles.push(await double(n));
    return doubles;
  });
  return async (id, numbers) => await workflow.invoke(numbers, { configurable: { thread_id: id } });
}
