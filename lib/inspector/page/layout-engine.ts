import ElkModule, { type ELK, type ElkExtendedEdge, type ElkNode } from "elkjs/lib/elk-api.js";
import { urlOf } from "./post.ts";

export interface Point {
  readonly x: number;
  readonly y: number;
}

export interface Box extends Point {
  readonly width: number;
  readonly height: number;
}

// The package is CommonJS, and its declarations put the class one level deeper than a bundler does.
const Elk = ElkModule as unknown as typeof ElkModule.default;
let engine: ELK | undefined;

/** Lays a graph out in a worker, so that a large one does not freeze the page. Coordinates are absolute. */
export function layOut(graph: ElkNode): Promise<ElkNode> {
  engine ??= new Elk({ workerUrl: urlOf("layout-worker.js") });
  const layoutOptions = {
    "elk.algorithm": "layered",
    "elk.json.shapeCoords": "ROOT",
    "elk.json.edgeCoords": "ROOT",
  };
  return engine.layout(graph, { layoutOptions });
}

export function boxOf({ x = 0, y = 0, width = 0, height = 0 }: Partial<Box>): Box {
  return { x, y, width, height };
}

export function pointsOf({ sections = [] }: ElkExtendedEdge): Point[] {
  return sections.flatMap(({ startPoint, bendPoints = [], endPoint }) => [
    startPoint,
    ...bendPoints,
    endPoint,
  ]);
}

/** An SVG path through the points, with rounded corners. */
export function roundedPath(points: readonly Point[], radius: number): string {
  const parts = points.map((point, at) => {
    const [before, after] = [points[at - 1], points[at + 1]];
    if (!before || !after) return `${before ? "L" : "M"}${point.x},${point.y}`;
    const towards = ({ x, y }: Point): string => {
      const share = Math.min(0.5, radius / (Math.hypot(x - point.x, y - point.y) || 1));
      return `${point.x + (x - point.x) * share},${point.y + (y - point.y) * share}`;
    };
    return `L${towards(before)}Q${point.x},${point.y} ${towards(after)}`;
  });
  return parts.join("");
}
