import type { VNode } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Statechart as Definition } from "../../trace/records.ts";
import { Arrowhead } from "../arrowhead.tsx";
import { Icon } from "../icon.tsx";
import { roundedPath } from "../layout-engine.ts";
import { toneOf } from "../tone.ts";
import { useLayout } from "../use-layout.ts";
import { stateName } from "../wording.ts";
import { ANY, layOutStatechart, LINE_HEIGHT } from "./lay-out-statechart.ts";

/** A chart that would have to be drawn smaller than this to fit the panel is scrolled instead. */
const LEAST_SCALE = 0.8;

export function Statechart({ chart, current }: { chart: Definition; current: string | undefined }): VNode {
  const layout = useLayout(chart, layOutStatechart);
  const frame = useRef<HTMLDivElement>(null);
  const [isEnlarged, enlarge] = useState(false);
  useLayoutEffect(() => {
    const [outer, inner] = [frame.current, frame.current?.querySelector("[aria-current=true]")].map((each) =>
      each?.getBoundingClientRect(),
    );
    if (!outer || !inner) return;
    frame.current?.scrollBy(
      inner.x - outer.x - (outer.width - inner.width) / 2,
      inner.y - outer.y - outer.height / 2,
    );
  }, [layout, current, isEnlarged]);
  if (!layout || layout instanceof Error) return <p class="quiet">{layout?.message ?? "Laying out…"}</p>;
  const isFinal = (state: string): boolean => chart.states.some(({ name, final }) => name === state && final);

  const drawing = (
    <svg
      class="statechart"
      aria-label="Statechart"
      viewBox={`0 0 ${layout.width} ${layout.height}`}
      width={layout.width}
      style={{ minWidth: `${layout.width * LEAST_SCALE}px` }}
    >
      <Arrowhead id="transition-arrow" />
      <path class="transition" d={roundedPath(layout.entrance, 0)} marker-end="url(#transition-arrow)" />
      <circle class="initial" cx={layout.entrance[0].x} cy={layout.entrance[0].y} r={3.5} />
      {layout.arrows.map(({ points }, at) => (
        <path key={at} class="transition" d={roundedPath(points, 5)} marker-end="url(#transition-arrow)" />
      ))}
      {layout.arrows.map(
        ({ label, lines }, at) =>
          label && (
            <g key={at} class="event" transform={`translate(${label.x},${label.y})`}>
              <rect width={label.width} height={label.height} />
              {lines.map((line, row) => (
                <text key={row} x={label.width / 2} y={9 + row * LINE_HEIGHT}>
                  {line}
                </text>
              ))}
            </g>
          ),
      )}
      {[...layout.states].map(([name, { x, y, width, height }]) => (
        <g
          key={name}
          class={name === ANY ? "any" : `state tone-${toneOf(name)}`}
          aria-current={name === current}
          transform={`translate(${x},${y})`}
        >
          <rect width={width} height={height} rx={7} />
          {isFinal(name) && <rect x={2.5} y={2.5} width={width - 5} height={height - 5} rx={5} />}
          <text x={width / 2} y={17}>
            {stateName(name)}
          </text>
        </g>
      ))}
    </svg>
  );
  return (
    <div class={isEnlarged ? "chart enlarged" : "chart"}>
      <button
        aria-label="Enlarge the statechart"
        aria-pressed={isEnlarged}
        onClick={() => enlarge(!isEnlarged)}
      >
        <Icon name={isEnlarged ? "close" : "fit"} />
      </button>
      <div class="scrolls" tabindex={0} ref={frame}>
        {drawing}
      </div>
    </div>
  );
}
