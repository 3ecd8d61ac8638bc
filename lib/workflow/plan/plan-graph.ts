import { type Graph, isLoopStart } from "../graph.ts";
import { findRegions, type Region } from "./find-regions.ts";
import { cutIntoLevels, type Mode } from "./levels.ts";
import { loopStateUri } from "./uris.ts";

/** How a workflow will run, as plain data. */
export interface Plan {
  readonly mode: Mode;
  readonly operators: readonly {
    readonly id: string;
    readonly type: string;
    readonly isLoopStart: boolean;
  }[];
  /** In the order they run. */
  readonly regions: readonly Region[];
  readonly links: readonly { readonly from: string; readonly to: string; readonly materialized: boolean }[];
  readonly loops: readonly { readonly start: string; readonly end: string }[];
  readonly loopStartStateUris: Readonly<Record<string, string>>;
  readonly outputs: readonly string[];
}

export function planGraph(graph: Graph, asked: Mode | undefined): Plan {
  const nodes = [...graph.nodes.values()];
  const required = nodes.some(({ definition }) => definition.requiresMaterializedExecution);
  const mode = asked ?? (required ? "materialized" : "pipelined");
  const regions = findRegions(cutIntoLevels(graph, mode));
  const regionOf = new Map(regions.flatMap((region) => region.operators.map((id) => [id, region] as const)));
  const starts = nodes.filter(isLoopStart);
  return {
    mode,
    operators: nodes.map((node) => ({
      id: node.id,
      type: node.definition.type,
      isLoopStart: isLoopStart(node),
    })),
    regions,
    links: nodes.flatMap(({ id, inputs }) =>
      inputs.map(({ from }) => ({ from, to: id, materialized: regionOf.get(from) !== regionOf.get(id) })),
    ),
    loops: starts.map(({ id }) => ({ start: id, end: graph.ends.get(id) ?? id })),
    loopStartStateUris: Object.fromEntries(starts.map(({ id }) => [id, loopStateUri(id)])),
    outputs: graph.outputs,
  };
}
