import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { Plot } from "../../protocol.ts";
import { formatPath } from "../wording.ts";

const [WIDTH, HEIGHT, INSET] = [330, 46, 5];
const MOST_DOTS = 40;

interface Props {
  readonly plot: Plot;
  /** The variable's position among the plot's names. */
  readonly index: number;
  readonly at: number;
  readonly show: (message: number) => void;
}

/** One numeric variable as each iteration left it. A click goes to that iteration. */
export function VariablePlot({ plot: { names, buckets }, index, at, show }: Props): VNode {
  const [hovered, hover] = useState<number>();
  const known = buckets.flatMap(({ values, message, path }, position) => {
    const value = values[index];
    return value ? { position, message, path, least: value[0], greatest: value[1], last: value[2] } : [];
  });
  const least = Math.min(...known.map((point) => point.least));
  const greatest = Math.max(...known.map((point) => point.greatest));
  const x = (position: number): number =>
    INSET + (WIDTH - 2 * INSET) * (buckets.length > 1 ? position / (buckets.length - 1) : 0.5);
  // Halved, since the difference of two finite numbers can overflow.
  const share = (value: number): number =>
    greatest > least ? (value / 2 - least / 2) / (greatest / 2 - least / 2) : 0.5;
  const y = (value: number): number => HEIGHT - INSET - (HEIGHT - 2 * INSET) * share(value);
  const through = (points: typeof known, value: "least" | "greatest" | "last"): string =>
    points.map((point) => `${x(point.position)},${y(point[value])}`).join(" ");
  const pointed = hovered === undefined ? undefined : known[hovered];
  const marked = pointed ?? known.findLast(({ message }) => message <= at);

  function nearest({ currentTarget, clientX }: MouseEvent): number {
    const { left, width } = (currentTarget as Element).getBoundingClientRect();
    const distances = known.map(({ position }) => Math.abs(x(position) - ((clientX - left) / width) * WIDTH));
    return distances.indexOf(Math.min(...distances));
  }

  return (
    <figure class="plot" aria-label={`Plot of ${names[index]}`}>
      <figcaption>
        <code>{names[index]}</code>
        <span class="quiet">
          {pointed
            ? `${round(pointed.last)} after iteration ${formatPath(pointed.path)}`
            : `${round(least)} to ${round(greatest)}`}
        </span>
      </figcaption>
      <svg
        viewBox={`0 0 ${WIDTH} ${HEIGHT}`}
        onPointerMove={(event) => hover(nearest(event))}
        onPointerLeave={() => hover(undefined)}
        onClick={(event) => show(known[nearest(event)]?.message ?? at)}
      >
        <polygon points={`${through(known, "greatest")} ${through(known.toReversed(), "least")}`} />
        <polyline points={through(known, "last")} />
        {known.length <= MOST_DOTS &&
          known.map(({ position, last }) => <circle key={position} cx={x(position)} cy={y(last)} r={2} />)}
        {marked && <circle class="marked" cx={x(marked.position)} cy={y(marked.last)} r={3.5} />}
      </svg>
    </figure>
  );
}

function round(value: number): string {
  return String(Number.isSafeInteger(value) ? value : Number(value.toPrecision(5)));
}
