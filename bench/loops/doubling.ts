// The row loop that several benchmarks share: start -> map -> end, a row for each iteration.
import type { Table } from "apache-arrow";
import type { Workflow } from "../dalsegno.ts";

export interface Counting {
  readonly table: Table;
  readonly i: number;
}

export const snippets = {
  javascript: {
    start: { initialization: () => ({ i: 0 }), output: ({ table, i }: Counting) => table.slice(i, i + 1) },
    columns: { double: ({ row }: { row: { n: number } }) => row.n * 2 },
    end: {
      update: ({ i }: Counting) => ({ i: i + 1 }),
      condition: ({ table, i }: Counting) => i < table.numRows,
    },
  },
  python: {
    start: { initialization: "i = 0", output: "table.iloc[i]" },
    columns: { double: "row['n'] * 2" },
    end: { update: "i += 1", condition: "i < len(table)" },
  },
};

export function doubling(count: number, language: keyof typeof snippets = "javascript"): Workflow {
  const { start, columns, end } = snippets[language];
  return {
    operators: {
      numbers: { type: "range", count },
      start: { type: "loopStart", input: "numbers", ...start },
      double: { type: "map", input: "start", columns },
      end: { type: "loopEnd", input: "double", ...end },
    },
  };
}

export function doubled(count: number): { n: number; double: number }[] {
  return Array.from({ length: count }, (_, n) => ({ n, double: n * 2 }));
}
