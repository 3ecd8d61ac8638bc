import { concurrencyOf } from "../workflow/concurrency.ts";
import type { Graph } from "../workflow/graph.ts";
import type { Question } from "../run/questions/question.ts";
import type { Ahead } from "./ahead.ts";
import { questionsOf } from "./stays-parked.ts";

/** Leaves out the questions of lanes that a skip has abandoned since. `own` is the loop whose lane is parking. */
export function stillOpen(asked: Iterable<Question>, graph: Graph, ahead: Ahead, own?: string): Question[] {
  const parked = ahead.results.flatMap((result) => (result.status === "parked" ? questionsOf(result) : []));
  const ids = new Set(parked.map(({ id }) => id));
  return [...asked].filter(({ id, iterations }) => {
    const inner = iterations.slice(iterations.findIndex(({ loop }) => loop === own) + 1);
    return ids.has(id) || inner.every(({ loop }) => concurrencyOf(graph, loop) <= 1);
  });
}
