import { printable } from "./printable.ts";

export interface GridColumn {
  readonly heading: string;
  readonly cells: readonly string[];
  readonly alignRight?: boolean;
}

type Measure = (text: string) => number;

const gap = "  ";

/** Lays columns out under their headings. Those that do not fit in `room` go on in a block below. */
export async function formatGrid(
  columns: readonly GridColumn[],
  { widestCell = Infinity, room = Infinity } = {},
): Promise<string> {
  // The library is slow to load, and ASCII does not need it.
  const isAscii = columns.every(({ heading, cells }) => !/[^ -~]/.test(heading + cells.join("")));
  const measure: Measure = isAscii ? (text) => text.length : (await import("string-width")).default;

  const blocks: string[][] = [];
  let used = 0;
  for (const { heading, cells, alignRight } of columns) {
    const texts = [heading, ...cells].map((text) => cut(text, widestCell, measure));
    const width = texts.reduce((most, text) => Math.max(most, measure(text)), 1);
    const lines = texts.toSpliced(1, 0, "─".repeat(width)).map((text) => {
      const padding = " ".repeat(width - measure(text));
      return gap + (alignRight ? padding + text : text + padding);
    });
    const left = used + gap.length + width <= room ? blocks.pop() : undefined;
    blocks.push(left ? left.map((line, index) => line + lines[index]) : lines);
    used = (left ? used : 0) + gap.length + width;
  }
  return blocks.map((lines) => lines.map((line) => `${line.trimEnd()}\n`).join("")).join("\n");
}

function cut(text: string, widest: number, measure: Measure): string {
  // A cell may hold megabytes, so only its start is measured. One glyph can take a dozen code units.
  const longest = widest * 16;
  const start = printable(text.slice(0, longest));
  if (text.length <= longest && measure(start) <= widest) return start;
  let kept = "";
  for (const { segment } of new Intl.Segmenter().segment(start)) {
    if (measure(kept + segment) >= widest) break;
    kept += segment;
  }
  return `${kept}…`;
}
