import type { Statechart } from "../../../trace/format.ts";
import { type Box, boxOf, layOut, type Point, pointsOf } from "../layout-engine.ts";
import type { Size } from "../use-size.ts";
import { stateName } from "../wording.ts";

/** The source of the transitions that leave every state, and that of the arrow into the first. */
export const ANY = "any state";
export const INITIAL = "initial state";
export const LINE_HEIGHT = 12;

export interface StatechartLayout extends Size {
  readonly states: ReadonlyMap<string, Box>;
  readonly arrows: readonly { points: readonly Point[]; label: Box | undefined; lines: readonly string[] }[];
}

export async function layOutStatechart({
  initial,
  states,
  transitions,
}: Statechart): Promise<StatechartLayout> {
  // Transitions between the same two states share an arrow.
  const arrows = [{ from: INITIAL, to: initial, lines: [] as string[] }];
  for (const { from = ANY, to, label } of transitions) {
    const lines = label.split(/ (?=\[)/);
    const shared = arrows.find((arrow) => arrow.from === from && arrow.to === to);
    if (!shared) arrows.push({ from, to, lines });
    else shared.lines.push(`or ${lines.join(" ")}`);
  }
  const names = [
    ...states.map(({ name }) => name),
    ...(arrows.some(({ from }) => from === ANY) ? [ANY] : []),
  ];

  const root = await layOut({
    id: "the statechart",
    layoutOptions: {
      "elk.direction": "DOWN",
      "elk.padding": "[top=2,left=4,bottom=4,right=4]",
      "elk.spacing.nodeNode": "12",
      "elk.spacing.edgeNode": "10",
      "elk.spacing.edgeEdge": "8",
      "elk.separateConnectedComponents": "false",
      "elk.layered.spacing.nodeNodeBetweenLayers": "12",
      "elk.layered.spacing.edgeNodeBetweenLayers": "10",
      "elk.layered.spacing.edgeEdgeBetweenLayers": "6",
      "elk.layered.cycleBreaking.strategy": "DEPTH_FIRST",
      "elk.layered.nodePlacement.strategy": "NETWORK_SIMPLEX",
    },
    children: [
      { id: INITIAL, width: 8, height: 8 },
      ...names.map((id) => ({ id, width: Math.max(72, 20 + 6.4 * stateName(id).length), height: 26 })),
    ],
    edges: arrows.map(({ from, to, lines }, at) => ({
      id: `arrow ${at}`,
      sources: [from],
      targets: [to],
      labels: lines.slice(0, 1).map((text) => ({
        text,
        width: 4 + 5.2 * Math.max(...lines.map((line) => line.length)),
        height: LINE_HEIGHT * lines.length,
        layoutOptions: { "elk.edgeLabels.inline": "true" },
      })),
    })),
  });
  return {
    ...boxOf(root),
    states: new Map(root.children?.map((child) => [child.id, boxOf(child)])),
    arrows: (root.edges ?? []).map((edge, at) => ({
      points: pointsOf(edge),
      label: edge.labels?.map(boxOf)[0],
      lines: arrows[at]?.lines ?? [],
    })),
  };
}
