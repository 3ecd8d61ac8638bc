// Places operators in their regions, and regions in their loops. A loop-back is no edge, so the layout never sees it.
import type { ElkNode } from "elkjs/lib/elk-api.js";
import type { WorkflowRecord } from "../../trace/records.ts";
import { type Box, boxOf, layOut, type Point, pointsOf } from "../layout-engine.ts";
import type { Size } from "../use-size.ts";
import { shortenApart, widthOf } from "../shorten.ts";

export const LONGEST_NAME = 28;

export interface WorkflowLayout extends Size {
  /** By operator id, region id and Loop Start id. Outer loops come first. */
  readonly operators: ReadonlyMap<string, Box>;
  readonly regions: ReadonlyMap<string, Box>;
  readonly loops: ReadonlyMap<string, Box>;
  /** In the order of the workflow's links. One inside a folded loop has no points. */
  readonly links: readonly (readonly Point[])[];
}

const spacing = {
  "elk.spacing.nodeNode": "16",
  "elk.spacing.edgeNode": "12",
  "elk.spacing.edgeEdge": "7",
  "elk.layered.spacing.nodeNodeBetweenLayers": "18",
  "elk.layered.spacing.edgeNodeBetweenLayers": "9",
  "elk.layered.spacing.edgeEdgeBetweenLayers": "7",
  "elk.layered.nodePlacement.strategy": "NETWORK_SIMPLEX",
};

export interface Folding {
  readonly workflow: WorkflowRecord;
  /** The loops that are drawn as one box each. */
  readonly folded: readonly string[];
}

export async function layOutWorkflow(folding: Folding): Promise<WorkflowLayout> {
  await document.fonts.load("600 13px Inter");
  const root = await layOut(graphOf(folding));
  const boxes = {
    operator: new Map<string, Box>(),
    region: new Map<string, Box>(),
    loop: new Map<string, Box>(),
  };
  function collect({ children = [] }: ElkNode): void {
    for (const child of children) {
      const [kind = ""] = child.id.split(":");
      boxes[kind as keyof typeof boxes].set(child.id.slice(kind.length + 1), boxOf(child));
      collect(child);
    }
  }
  collect(root);
  const { width, height } = boxOf(root);
  const edges = new Map(root.edges?.map((edge) => [edge.id, pointsOf(edge)]));
  const links = folding.workflow.links.map((_, at) => edges.get(`link:${at}`) ?? []);
  return { width, height, operators: boxes.operator, regions: boxes.region, loops: boxes.loop, links };
}

function graphOf({ workflow, folded }: Folding): ElkNode {
  const { regions, links } = workflow;
  const names = shortenApart(
    workflow.operators.map(({ id }) => id),
    LONGEST_NAME,
  );
  const nameWidth = (id: string): number => widthOf(names.get(id) ?? id, 13, 600);
  const top: ElkNode[] = [];
  const loops = new Map<string, ElkNode[]>();
  /** For each operator, the box that its links touch. */
  const boxOfOperator = new Map<string, string>();
  for (const region of regions) {
    const fold = region.loops.find((loop) => folded.includes(loop));
    let siblings = top;
    for (const loop of region.loops) {
      if (!loops.has(loop)) {
        const [id, children] = [`loop:${loop}`, []];
        loops.set(loop, children);
        siblings.push(
          loop === fold
            ? leaf(id, Math.max(180, 50 + nameWidth(loop)))
            : container(id, "top=52,left=10,bottom=10,right=10", children),
        );
      }
      if (loop === fold) break;
      siblings = loops.get(loop) ?? siblings;
    }
    for (const id of region.operators)
      boxOfOperator.set(id, fold === undefined ? `operator:${id}` : `loop:${fold}`);
    if (fold !== undefined) continue;
    const operators = region.operators.map((id) => leaf(`operator:${id}`, Math.max(124, 36 + nameWidth(id))));
    siblings.push(container(`region:${region.id}`, "top=22,left=6,bottom=6,right=6", operators));
  }
  const stages = stagesOf(workflow);
  for (const { id, layoutOptions = {} } of top)
    layoutOptions["elk.partitioning.partition"] = String(stages.get(id));
  return {
    id: "workflow",
    layoutOptions: {
      ...spacing,
      "elk.direction": "RIGHT",
      "elk.partitioning.activate": "true",
      "elk.hierarchyHandling": "INCLUDE_CHILDREN",
      "elk.padding": "[top=4,left=4,bottom=4,right=12]",
    },
    children: top,
    edges: links.flatMap((link, at) => {
      const [from, to] = [boxOfOperator.get(link.from), boxOfOperator.get(link.to)];
      return from === to ? [] : { id: `link:${at}`, sources: [`out:${from}`], targets: [`in:${to}`] };
    }),
  };
}

/**
 * A loop is as wide as many operators, but takes one layer. Loops that do not depend on each other get the
 * same odd stage, and so stand above one another instead of end to end.
 */
function stagesOf({ regions, links }: WorkflowRecord): Map<string, number> {
  const units = new Map<string, string>();
  const stages = new Map<string, number>();
  for (const { id, operators, loops } of regions) {
    const unit = loops[0] === undefined ? `region:${id}` : `loop:${loops[0]}`;
    for (const operator of operators) units.set(operator, unit);
    const sources = links
      .filter(({ to }) => operators.includes(to))
      .map(({ from }) => units.get(from) ?? unit);
    const latest = Math.max(
      0,
      ...sources.filter((each) => each !== unit).map((each) => stages.get(each) ?? 0),
    );
    const stage = latest + (latest % 2) + (loops.length > 0 ? 1 : 0);
    stages.set(unit, Math.max(stage, stages.get(unit) ?? 0));
  }
  return stages;
}

function container(id: string, padding: string, children: ElkNode[]): ElkNode {
  return { id, children, layoutOptions: { ...spacing, "elk.padding": `[${padding}]` } };
}

function leaf(id: string, width: number): ElkNode {
  const height = 60;
  return {
    id,
    width,
    height,
    layoutOptions: { "elk.portConstraints": "FIXED_POS" },
    ports: [
      { id: `in:${id}`, x: 0, y: height / 2, layoutOptions: { "elk.port.side": "WEST" } },
      { id: `out:${id}`, x: width, y: height / 2, layoutOptions: { "elk.port.side": "EAST" } },
    ],
  };
}
