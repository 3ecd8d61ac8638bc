import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { Place } from "../../protocol.ts";
import type { Series } from "../../summary/series.ts";
import { shorten } from "../shorten.ts";
import { formatPath } from "../wording.ts";

const [WIDTH, HEIGHT, INSET] = [330, 46, 5];
const MOST_DOTS = 40;

interface Props {
  readonly loop: string;
  readonly series: Series;
  /** The variable's position among the plot's names. */
  readonly index: number;
  readonly at: number;
  readonly showIteration: (place: Place) => void;
}

/** One number as each iteration left it. A click goes to that iteration. */
export function VariablePlot({
  loop,
  series: { names, inner, buckets },
  index,
  at,
  showIteration,
}: Props): VNode | null {
  const [hovered, hover] = useState<number>();
  const name = names[index] ?? "";
  const points = buckets.map(({ values, breaks, message, path }, position) => {
    const [least, greatest, last] = values[index] ?? [];
    return {
      position,
      message,
      path,
      least,
      greatest,
      last,
      broken: breaks.find((each) => each.index === index),
    };
  });
  const known = points.filter(({ last, broken }) => last !== undefined || broken);
  const least = Math.min(...known.flatMap((point) => point.least ?? []));
  const greatest = Math.max(...known.flatMap((point) => point.greatest ?? []));
  const firstBreak = known.find(({ broken }) => broken)?.broken;
  // A list has many numbers, and only those that move are worth the room.
  if (inner.includes(name) && least === greatest && !firstBreak) return null;
  // The line does not bridge iterations that had no number.
  const stretches: (typeof known)[] = [[]];
  for (const point of known) {
    if (point.last === undefined) stretches.push([]);
    else stretches.at(-1)?.push(point);
  }
  const x = (position: number): number =>
    INSET + (WIDTH - 2 * INSET) * (buckets.length > 1 ? position / (buckets.length - 1) : 0.5);
  // Halved, since the difference of two finite numbers can overflow.
  const share = (value: number): number =>
    greatest > least ? (value / 2 - least / 2) / (greatest / 2 - least / 2) : 0.5;
  const y = (value = 0): number => HEIGHT - INSET - (HEIGHT - 2 * INSET) * share(value);
  const through = (points: typeof known, value: "least" | "greatest" | "last"): string =>
    points.map((point) => `${x(point.position)},${y(point[value])}`).join(" ");
  const pointed = hovered === undefined ? undefined : known[hovered];
  const marked = pointed ?? known.findLast(({ message }) => message <= at);

  function nearest({ currentTarget, clientX }: MouseEvent): number {
    const { left, width } = (currentTarget as Element).getBoundingClientRect();
    const distances = known.map(({ position }) => Math.abs(x(position) - ((clientX - left) / width) * WIDTH));
    return distances.indexOf(Math.min(...distances));
  }

  function caption(): string {
    const broken = pointed ? pointed.broken : firstBreak;
    const range = least > greatest ? "" : [...new Set([least, greatest])].map(round).join(" to ");
    if (broken)
      return `${pointed || !range ? "" : `${range}; `}${shorten(broken.text, 12)} after iteration ${formatPath(broken.path)}`;
    return pointed ? `${round(pointed.last ?? 0)} after iteration ${formatPath(pointed.path)}` : range;
  }

  function goTo(event: MouseEvent): void {
    const point = known[nearest(event)];
    if (point) showIteration({ loop, path: (point.broken ?? point).path });
  }

  return (
    <figure class="plot" aria-label={`Plot of ${name}`}>
      <figcaption>
        <code>{name}</code>
        <span class={firstBreak ? "broken" : "quiet"}>{caption()}</span>
      </figcaption>
      <svg
        viewBox={`0 0 ${WIDTH} ${HEIGHT}`}
        onPointerMove={(event) => hover(nearest(event))}
        onPointerLeave={() => hover(undefined)}
        onClick={goTo}
      >
        {known.map(
          ({ position, broken }) =>
            broken && <path key={position} class="break" d={`M${x(position)},${INSET}V${HEIGHT - INSET}`} />,
        )}
        {stretches.map((stretch, number) => (
          <g key={number}>
            <polygon points={`${through(stretch, "greatest")} ${through(stretch.toReversed(), "least")}`} />
            <polyline points={through(stretch, "last")} />
            {known.length <= MOST_DOTS &&
              stretch.map(({ position, last }) => (
                <circle key={position} cx={x(position)} cy={y(last)} r={2} />
              ))}
          </g>
        ))}
        {marked?.last !== undefined && (
          <circle class="marked" cx={x(marked.position)} cy={y(marked.last)} r={3.5} />
        )}
      </svg>
    </figure>
  );
}

function round(value: number): string {
  if (Number.isSafeInteger(value)) return String(value);
  // Written out, the zeros would pass for digits.
  return Math.abs(value) < 1e5 ? String(Number(value.toPrecision(5))) : value.toExponential(4);
}
