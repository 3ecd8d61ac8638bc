import type { VNode } from "preact";
import { useLayoutEffect, useMemo, useRef } from "preact/hooks";
import { STORE } from "../../trace/records.ts";
import type { Step, View } from "../../protocol.ts";
import type { Roster } from "../roster.ts";
import type { Select } from "../selection.ts";
import { shorten, widthOf } from "../shorten.ts";
import { stateOf, toneOf } from "../tone.ts";
import { useSize } from "../use-size.ts";
import { formatPath, stateName } from "../wording.ts";

const [HEAD, LEAST_COLUMNS, LONGEST_ID, LONGEST_LABEL] = [20, 48, 16, 28];
const rowHeights = { least: 15, most: 24 };
/** With more actors than this, only those with a message in sight get a lane. */
const MOST_LANES = 16;

interface Props {
  readonly roster: Roster;
  readonly view: View;
  readonly goTo: (message: number) => void;
  readonly select: Select;
}

/** A lane for each actor, coloured by its state, and an arrow from where each message is sent to where it arrives. */
export function Swimlanes({ roster, view: { steps, at, moment, messages }, goTo, select }: Props): VNode {
  const frame = useRef<HTMLDivElement>(null);
  const size = useSize(frame);
  const lanes = lanesOf(roster, steps);
  const nameOf = (id: string): string => shorten(roster.nameOf(id, LONGEST_ID), LONGEST_LABEL);
  const labels = useMemo(
    () => 40 + Math.max(...roster.actors.map(({ id }) => widthOf(nameOf(id), 11))),
    [roster],
  );
  const row = Math.min(
    rowHeights.most,
    Math.max(rowHeights.least, Math.floor((size.height - HEAD - 4) / lanes.length)),
  );
  const column = Math.max(1, size.width - labels - 6) / Math.max(LEAST_COLUMNS, steps.length);
  const height = HEAD + row * lanes.length;
  const x = (position: number): number => labels + position * column;
  // The client has no lane: what it says comes in from above.
  const y = (id: string): number => HEAD + (lanes.includes(id) ? row * (lanes.indexOf(id) + 0.5) : -4);
  const sender = steps.find(({ message }) => message.number === at)?.message.from;
  // Only for a message that the user went to: the latest changes too fast to follow.
  useLayoutEffect(() => {
    const element = frame.current;
    if (!element || sender === undefined || at === messages) return;
    const top = y(sender) - element.scrollTop;
    if (top < HEAD || top > size.height - row) element.scrollTop = y(sender) - size.height / 2;
  }, [at]);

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
          const state = stateOf(id, moment);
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
                  {nameOf(id)}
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
        {steps.map(({ message: { number, kind, name, from, to }, arrivedAfter }, position) => {
          const [start, end] = [y(from), y(to)];
          // It arrives between two columns. A call of the store takes no time on the way.
          const last = steps.findLastIndex(({ message }) => message.number <= (arrivedAfter ?? Infinity));
          const across = from === STORE || to === STORE ? 0 : (last - position + 0.5) * column;
          const angle = (Math.atan2(end - start, across) * 180) / Math.PI;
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
              <line
                y1={start}
                x2={across}
                y2={end}
                class={across > 0 && arrivedAfter === undefined ? "underway" : undefined}
              />
              <circle cy={start} r={1.8} />
              <path d="M0,0l-5.5,-2.6v5.2z" transform={`translate(${across},${end}) rotate(${angle})`} />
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
