import { formatNumber } from "./format-number.ts";
import { median } from "./median.ts";
import { type Figure, isMet, type Row } from "./row.ts";

export function asText(rows: readonly Row[]): string {
  return rows
    .map((row, index) => {
      const heading = row.work === rows[index - 1]?.work ? "" : `${row.work}\n`;
      const verdict = row.target ? `; target ${describeTarget(row)}: ${isMet(row) ? "met" : "MISSED"}` : "";
      const figures = `${describeFigure(row.subject)}  against  ${describeFigure(row.baseline)}`;
      return `${heading}  ${figures}\n    ${describeRatio(row)}${verdict}`;
    })
    .join("\n");
}

export function asMarkdown(rows: readonly Row[]): string {
  const header = ["Work", "Measured", "Against", "Ratio", "Target"];
  const cells = rows.map((row, index) => [
    row.work === rows[index - 1]?.work ? "" : row.work,
    describeMedian(row.subject),
    describeMedian(row.baseline),
    describeRatio(row),
    describeTarget(row) + (isMet(row) === false ? ", **missed**" : ""),
  ]);
  return [header, header.map(() => "---"), ...cells].map((line) => `| ${line.join(" | ")} |`).join("\n");
}

function describeSpread(samples: readonly number[]): string {
  if (samples.length < 2) return "";
  return ` (${formatNumber(Math.min(...samples))}–${formatNumber(Math.max(...samples))})`;
}

function describeMedian({ name, unit, samples }: Figure): string {
  return `${name}: ${formatNumber(median(samples))} ${unit}`;
}

function describeFigure(figure: Figure): string {
  return describeMedian(figure) + describeSpread(figure.samples);
}

/** The ratio of the medians, the way round that its target is put. The spread is that of the rounds' own ratios. */
function describeRatio({ subject, baseline, target }: Row): string {
  const asSpeed = target ? "faster" in target : median(subject.samples) < median(baseline.samples);
  const [above, below] = asSpeed ? [baseline.samples, subject.samples] : [subject.samples, baseline.samples];
  const rounds = above.length === below.length ? above.map((sample, round) => sample / below[round]!) : [];
  const ratio = formatNumber(median(above) / median(below));
  return `${ratio}× as ${asSpeed ? "fast" : "much"}${describeSpread(rounds)}`;
}

function describeTarget({ target }: Row): string {
  if (!target) return "";
  if ("within" in target) return `≤${target.within}×`;
  return target.faster === 1 ? "ahead" : `≥${target.faster}×`;
}
