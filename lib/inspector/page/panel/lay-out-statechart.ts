import type { Statechart } from "../../trace/records.ts";
import { type Box, boxOf, layOut, type Point, pointsOf } from "../layout-engine.ts";
import type { Size } from "../use-size.ts";
import { stateName } from "../wording.ts";

/** The source of the transitions that leave every state. */
export const ANY = "any state";

export const LINE_HEIGHT = 12;

export interface StatechartLayout extends Size {
  readonly states: ReadonlyMap<string, Box>;
  /** The short arrow into the first state, on a side that no transition uses. */
  readonly entrance: readonly [Point, Point];
  readonly arrows: readonly { points: readonly Point[]; label: Box | undefined; lines: readonly string[] }[];
}

/** The panel is narrow, and which way a chart is narrower depends on its shape. */
export async function layOutStatechart(chart: Statechart): Promise<StatechartLayout> {
  const [down, right] = await Promise.all([layOutTowards("DOWN", chart), layOutTowards("RIGHT", chart)]);
  return down.width <= right.width ? down : right;
}

async function layOutTowards(
  direction: string,
  { initial, states, transitions }: Statechart,
): Promise<StatechartLayout> {
  // Transitions between the same two states share an arrow.
  const arrows: { from: string; to: string; lines: string[] }[] = [];
  for (const { from = ANY, to, label } of transitions) {
    const lines = label.split(/ (?=\[)/);
    const shared = arrows.find((arrow) => arrow.from === from && arrow.to === to);
    if (!shared) arrows.push({ from, to, lines });
    else shared.lines.push(`or ${lines[0]}`, ...lines.slice(1));
  }
  const names = [
    ...states.map(({ name }) => name),
    ...(arrows.some(({ from }) => from === ANY) ? [ANY] : []),
  ];

  const root = await layOut({
    id: "the statechart",
    layoutOptions: {
      "elk.direction": direction,
      "elk.padding":
        direction === "DOWN" ? "[top=2,left=20,bottom=2,right=2]" : "[top=20,left=2,bottom=2,right=2]",
      "elk.spacing.nodeNode": "22",
      "elk.spacing.edgeNode": "10",
      "elk.spacing.edgeEdge": "8",
      "elk.separateConnectedComponents": "false",
      "elk.layered.spacing.nodeNodeBetweenLayers": "12",
      "elk.layered.spacing.edgeNodeBetweenLayers": "10",
      "elk.layered.spacing.edgeEdgeBetweenLayers": "6",
      "elk.layered.cycleBreaking.strategy": "DEPTH_FIRST",
      "elk.layered.nodePlacement.strategy": "NETWORK_SIMPLEX",
    },
    children: names.map((id) => ({ id, width: Math.max(66, 16 + 6 * stateName(id).length), height: 26 })),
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
  const { x, y, width, height } = boxOf(root.children?.find(({ id }) => id === initial) ?? {});
  const tip = direction === "DOWN" ? { x, y: y + height / 2 } : { x: x + width / 2, y };
  return {
    ...boxOf(root),
    entrance: [direction === "DOWN" ? { ...tip, x: x - 15 } : { ...tip, y: y - 15 }, tip],
    states: new Map(root.children?.map((child) => [child.id, boxOf(child)])),
    arrows: (root.edges ?? []).map((edge, at) => ({
      points: pointsOf(edge),
      label: edge.labels?.map(boxOf)[0],
      lines: arrows[at]?.lines ?? [],
    })),
  };
}
