// What the workflow graph is drawn from.
import type { ComponentChildren, VNode } from "preact";
import type { TracedActor } from "../../trace/records.ts";
import type { Moment } from "../../history/moment.ts";
import type { Operator } from "../roster.ts";
import { type Box, roundedPath } from "../layout-engine.ts";
import type { Select, Selection } from "../selection.ts";
import { lookOf } from "../tone.ts";
import { counted, formatCount, shorten } from "../wording.ts";
import { LONGEST_NAME } from "./lay-out-workflow.ts";
import { routeJump } from "./route-jump.ts";

export interface Scene {
  readonly moment: Moment;
  readonly selection: Selection | undefined;
  readonly select: Select;
  /** Zooms in on a box. */
  readonly focus: (box: Box) => void;
}

interface ShapeProps extends Scene, Pick<Selection, "kind" | "id"> {
  readonly box: Box;
  readonly tone: string;
  readonly state?: string;
  readonly tip: string;
  readonly children: ComponentChildren;
}

function Shape({ kind, id, box, tone, state, tip, selection, select, focus, children }: ShapeProps): VNode {
  const isSelected = selection?.kind === kind && selection.id === id;
  return (
    <g
      class={`shape ${kind} tone-${tone} ${isSelected ? "selected" : ""}`}
      transform={`translate(${box.x},${box.y})`}
      role="button"
      tabindex={0}
      aria-label={`${kind} ${id}`}
      data-state={state}
      onClick={() => select({ kind, id })}
      onDblClick={() => focus(box)}
      onKeyDown={({ key }) => (key === "Enter" || key === " ") && select({ kind, id })}
    >
      <title>{tip}</title>
      <rect class="body" width={box.width} height={box.height} rx={kind === "loop" ? 12 : 8} />
      {children}
    </g>
  );
}

type Placed = Scene & { readonly id: string; readonly box: Box };
type Staffed = Placed & { readonly actors: readonly TracedActor[] };

export function LoopShape(props: Placed): VNode {
  const { id, moment, box } = props;
  const entries = Object.values(moment.loops).filter(({ loop }) => loop === id);
  const entry =
    entries.find(({ phase }) => phase === "failed") ?? entries.find(({ lane }) => lane === "") ?? entries[0];
  const isOver = entry?.phase === "exited" || entry?.phase === "empty";
  const where = entry?.phase === "empty" ? "no iterations" : `iteration ${entry?.path.at(-1) ?? "?"}`;
  const label = entry ? `${entry.phase === "exited" ? "exited after " : ""}${where}` : "not entered";
  return (
    <Shape {...props} kind="loop" tone={entry && !isOver ? "loop" : "idle"} tip={`Loop ${id}: ${label}`}>
      <text x={14} y={20}>
        <tspan class="name">{shorten(id, Math.max(8, Math.floor((box.width - 190) / 8)))}</tspan>
        <tspan class="state" dx={9}>
          {label}
        </tspan>
      </text>
    </Shape>
  );
}

export function RegionShape(props: Staffed): VNode {
  const { id, box, actors, moment } = props;
  const { state, label, tone } = lookOf(actors, moment);
  return (
    <Shape {...props} kind="region" tone={tone} state={state} tip={`Region ${id}: ${label}`}>
      <text x={9} y={15}>
        <tspan>{`region ${id}`}</tspan>
        <tspan class="state" dx={6}>
          {shorten(label, Math.floor((box.width - 52) / 5.2))}
        </tspan>
      </text>
    </Shape>
  );
}

const MOST_DOTS = 8;

export function OperatorShape(props: Staffed & { readonly operator: Operator | undefined }): VNode {
  const { id, box, actors, moment, operator } = props;
  const { state, label, tone } = lookOf(actors, moment);
  const dots = actors.length > 1 ? actors.slice(0, MOST_DOTS) : [];
  return (
    <Shape {...props} kind="operator" tone={tone} state={state} tip={`${id}: ${label}`}>
      <text class="type" x={10} y={16}>
        {shorten(operator?.type ?? "", 18 - dots.length)}
      </text>
      <text
        class="name"
        x={10}
        y={33}
        style={{ "--room": (box.width - 20) / shorten(id, LONGEST_NAME).length }}
      >
        {shorten(id, LONGEST_NAME)}
      </text>
      <circle class="dot" cx={13.5} cy={47} r={3.5} />
      <text class="state" x={22} y={51}>
        {shorten(label, Math.floor(box.width / 6.2))}
      </text>
      {dots.map((actor, at) => (
        <circle
          key={actor.id}
          class={`dot tone-${lookOf([actor], moment).tone}`}
          cx={box.width - 4 - 7 * (dots.length - at)}
          cy={12}
          r={2.5}
        />
      ))}
    </Shape>
  );
}

/** An operator's output, with the number of rows it has given in its latest run. */
export function PortShape(props: Placed & { readonly total: number | undefined }): VNode {
  const { id, box, total } = props;
  const label = total === undefined ? "" : total < 1000 ? formatCount(total) : compact.format(total);
  const width = Math.max(16, 9 + 6 * label.length);
  const pill = { x: box.x + box.width + 8 - width, y: box.y + box.height / 2 - 8, width, height: 16 };
  const tip = `Output of ${id}${total === undefined ? "" : `: ${counted(total, "row")}`}`;
  return (
    <Shape {...props} box={pill} kind="port" tone="idle" tip={tip}>
      <text x={width / 2} y={11.5}>
        {label}
      </text>
    </Shape>
  );
}

const compact = new Intl.NumberFormat("en-US", { notation: "compact" });

interface JumpProps {
  /** The loop, and the regions of its Loop Start and its Loop End. */
  readonly loop: Box;
  readonly start: Box;
  readonly end: Box;
  /** Every region and loop. */
  readonly boxes: readonly Box[];
  readonly isTaken: boolean;
}

/** Runs above the loop's operators, from region to region, and touches no port. */
export function Jump({ loop, start, end, boxes, isTaken }: JumpProps): VNode {
  const points = routeJump(loop, start, end, boxes);
  const [{ x: from, y } = end, { x: to } = start] = points.slice(-3);
  return (
    <g class={`jump ${isTaken ? "taken" : ""}`}>
      <path d={roundedPath(points, 9)} marker-end="url(#jump-arrow)" />
      <rect x={(from + to) / 2 - 21} y={y - 8} width={42} height={16} rx={8} />
      <text x={(from + to) / 2} y={y + 3.5}>
        jump
      </text>
    </g>
  );
}
