// A panel of bars for each work. It brings its own background, so it can be read on any page.
import { formatNumber } from "./format-number.ts";
import { median } from "./median.ts";
import type { Figure, Row } from "./row.ts";

const [WIDTH, MARGIN, BARS_FROM, BARS_WIDTH, LINE] = [760, 20, 250, 400, 24];

const STYLE = `
  svg { --paper: #ffffff; --ink: #1f2328; --ours: #0969da; --theirs: #afb8c1 }
  @media (prefers-color-scheme: dark) {
    svg { --paper: #0d1117; --ink: #e6edf3; --ours: #4493f8; --theirs: #59636e }
  }
  text { font: 13px system-ui, sans-serif; fill: var(--ink) }
  line { stroke: var(--ink) }
  .title { font-weight: 600 }
  .paper { fill: var(--paper) }
  .ours { fill: var(--ours) }
  .theirs { fill: var(--theirs) }
`;

interface Bar extends Figure {
  readonly side: "ours" | "theirs";
}

export function drawChart(rows: readonly Row[]): string {
  const panels = new Map<string, Map<string, Bar>>();
  for (const { work, subject, baseline } of rows.filter((row) => row.charted)) {
    const bars = panels.get(work) ?? new Map<string, Bar>();
    bars.set(subject.name, { ...subject, side: "ours" }).set(baseline.name, { ...baseline, side: "theirs" });
    panels.set(work, bars);
  }

  const shapes: string[] = [];
  let y = 0;
  for (const [work, byName] of panels) {
    const bars = [...byName.values()].toSorted((a, b) => median(a.samples) - median(b.samples));
    const longest = Math.max(...bars.flatMap(({ samples }) => samples));
    shapes.push(`<text class="title" x="${MARGIN}" y="${(y += LINE * 1.5)}">${escape(work)}</text>`);
    for (const bar of bars) shapes.push(...drawBar(bar, longest, (y += LINE)));
  }
  const legend = "Shorter is better. A bar is the median, a line runs from the least to the most.";
  shapes.push(`<text x="${MARGIN}" y="${(y += LINE * 1.5)}">${legend}</text>`);

  const size = `width="${WIDTH}" height="${y + MARGIN}"`;
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" role="img" ${size} viewBox="0 0 ${WIDTH} ${y + MARGIN}">`,
    "<title>The time that dalsegno and its peers take for the same work</title>",
    `<style>${STYLE}</style>`,
    `<rect class="paper" ${size} rx="6"/>`,
    ...shapes,
    "</svg>\n",
  ].join("\n");
}

function drawBar({ name, unit, samples, side }: Bar, longest: number, y: number): string[] {
  const scale = (value: number): number => Math.round((value / longest) * BARS_WIDTH);
  const [least, most] = [BARS_FROM + scale(Math.min(...samples)), BARS_FROM + scale(Math.max(...samples))];
  const width = Math.max(1, scale(median(samples)));
  return [
    `<text x="${BARS_FROM - 10}" y="${y}" text-anchor="end">${escape(name)}</text>`,
    `<rect class="${side}" x="${BARS_FROM}" y="${y - 13}" width="${width}" height="17"/>`,
    `<line x1="${least}" x2="${most}" y1="${y - 4.5}" y2="${y - 4.5}"/>`,
    `<text x="${most + 8}" y="${y}">${formatNumber(median(samples))} ${escape(unit)}</text>`,
  ];
}

function escape(text: string): string {
  return text.replaceAll("&", "&amp;").replaceAll("<", "&lt;");
}
