import type { VNode } from "preact";
import { useRef } from "preact/hooks";
import { STORE } from "../../trace/records.ts";
import type { Step, View } from "../../protocol.ts";
import type { Roster } from "../roster.ts";
import type { Select } from "../selection.ts";
import { toneOf } from "../tone.ts";
import { useSize } from "../use-size.ts";
import { formatPath, shorten, stateName } from "../wording.ts";

const [HEAD, LEAST_COLUMNS, LONGEST_LABEL] = [20, 48, 24];
const rowHeights = { least: 15, most: 24 };
/** With more actors than this, only those with a message in sight get a lane. */
const MOST_LANES = 16;

interface Props {
  readonly roster: Roster;
  readonly view: View;
  readonly goTo: (message: number) => void;
  readonly select: Select;
}

/** A lane for each actor, coloured by its state, and a column for each message. */
export function Swimlanes({ roster, view: { steps, at, moment }, goTo, select }: Props): VNode {
  const frame = useRef<HTMLDivElement>(null);
  const size = useSize(frame);
  const lanes = lanesOf(roster, steps);
  const longest = roster.actors.reduce((most, { id }) => Math.max(most, roster.nameOf(id).length), 0);
  const labels = 40 + 6.2 * Math.min(longest, LONGEST_LABEL);
  const row = Math.min(
    rowHeights.most,
    Math.max(rowHeights.least, Math.floor((size.height - HEAD - 4) / lanes.length)),
  );
  const column = Math.max(1, size.width - labels - 6) / Math.max(LEAST_COLUMNS, steps.length);
  const height = HEAD + row * lanes.length;
  const x = (position: number): number => labels + position * column;
  // The client has no lane: what it says comes in from above.
  const y = (id: string): number => HEAD + (lanes.includes(id) ? row * (lanes.indexOf(id) + 0.5) : -4);

  return (
    <div class="swimlanes" ref={frame}>
      <svg width={size.width} height={height} aria-label="Lanes">
        {spans(steps, ({ message: { path } }) => (path ? formatPath(path) : "")).map(
          ({ value, from, to }) => (
            <g key={from} class="iteration-span" transform={`translate(${x(from)},0)`}>
              <line y2={to - from > 3 ? height : HEAD} />
              <text x={4} y={13}>
                {value.length * 6 < (to - from) * column && value}
              </text>
            </g>
          ),
        )}
        <text class="axis" x={10} y={13}>
          {roster.loops.size > 0 && "iteration"}
        </text>
        {lanes.map((id) => {
          const actor = roster.byId.get(id);
          const state = moment.states[id];
          return (
            <g
              key={id}
              class={`lane ${actor?.kind ?? ""}`}
              data-lane={id}
              data-state={state}
              transform={`translate(0,${y(id)})`}
            >
              <g class={`label tone-${toneOf(state)}`} onClick={() => select(roster.selectionOf(id))}>
                <title>{state === undefined ? id : `${id}: ${stateName(state)}`}</title>
                <circle cx={actor?.kind === "worker" ? 23 : 13} r={3} />
                <text x={actor?.kind === "worker" ? 31 : 21} y={3.5}>
                  {shorten(roster.nameOf(id), LONGEST_LABEL)}
                </text>
              </g>
              <line x1={labels} x2={size.width} />
              {spans(steps, ({ changes }) => changes[id]).map(({ value, from, to }) => (
                <rect
                  key={from}
                  class={`tone-${toneOf(value)}`}
                  x={x(from + 0.5)}
                  y={-4.5}
                  width={(Math.min(to, steps.length - 0.5) - from) * column}
                  height={9}
                  rx={2}
                />
              ))}
            </g>
          );
        })}
        {steps.map(({ message: { number, kind, name, from, to } }, position) => {
          const [start, end] = [y(from), y(to)];
          return (
            <g
              key={number}
              class={`arrow kind-${kind}`}
              aria-current={number === at}
              transform={`translate(${x(position + 0.5)},0)`}
              onClick={() => goTo(number)}
            >
              <title>{`${name}: ${roster.nameOf(from)} → ${roster.nameOf(to)}`}</title>
              <rect x={-column / 2} y={HEAD - 2} width={column} height={height - HEAD + 2} rx={2} />
              <line y1={start} y2={end - 3 * Math.sign(end - start)} />
              <circle cy={start} r={1.8} />
              <path d={`M0,${end}l-3,${end > start ? -5.5 : 5.5}h6z`} />
            </g>
          );
        })}
      </svg>
    </div>
  );
}

function lanesOf({ actors }: Roster, steps: readonly Step[]): string[] {
  const involved = new Set(steps.flatMap(({ message: { from, to } }) => [from, to]));
  const ids = actors.map(({ id }) => id);
  return [...(ids.length <= MOST_LANES ? ids : ids.filter((id, at) => at === 0 || involved.has(id))), STORE];
}

/** The stretches of steps over which a value stays the same. A step that gives none keeps the one before. */
function spans(
  steps: readonly Step[],
  valueOf: (step: Step) => string | undefined,
): { value: string; from: number; to: number }[] {
  const found: ReturnType<typeof spans> = [];
  for (const [position, step] of steps.entries()) {
    const [value, last] = [valueOf(step), found.at(-1)];
    if (value !== undefined && value !== last?.value) found.push({ value, from: position, to: position + 1 });
    else if (last) last.to = position + 1;
  }
  return found;
}
