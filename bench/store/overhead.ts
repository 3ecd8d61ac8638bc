// What an iteration costs with a store at its default commitEvery, against the same in memory.
import type { Workflow } from "../dalsegno.ts";
import { formatNumber } from "../harness/format-number.ts";
import { race } from "../harness/race.ts";
import type { Benchmark, Row } from "../harness/row.ts";
import { timedWorkflow } from "../harness/timed-workflow.ts";
import { doubled, doubling } from "../loops/doubling.ts";
import { icebergStore, withFolders } from "./on-disk.ts";

/** The row loop, with a variable that grows by an item in every iteration. */
function growing(count: number, language: "javascript" | "python"): Workflow {
  const { operators } = doubling(count, language);
  const [initialization, update] =
    language === "python"
      ? ["i, seen = 0, []", "seen.append(i)\ni += 1"]
      : [() => ({ i: 0, seen: [] }), ({ i, seen }: { i: number; seen: number[] }) => ({ i: seen.push(i) })];
  return {
    operators: {
      ...operators,
      start: { ...operators["start"]!, initialization },
      end: { ...operators["end"]!, update },
    },
  };
}

export const measure: Benchmark = ({ quick }) =>
  withFolders(async (newFolder) => {
    const rows: Row[] = [];
    for (const [language, full] of [
      ["javascript", 30_000],
      ["python", 8000],
    ] as const) {
      for (const [words, make] of [
        ["", doubling],
        [" with a growing list", growing],
      ] as const) {
        const per = quick ? full / 10 : full;
        const [workflow, expected] = [make(per, language), doubled(per)];
        const stored = () => timedWorkflow(workflow, { store: icebergStore(newFolder()) })();
        const figures = await race(
          {
            subject: { name: "Iceberg store", run: stored, expected, per },
            baseline: { name: "in memory", run: timedWorkflow(workflow), expected, per },
          },
          { rounds: quick ? 1 : 5, unit: "µs" },
        );
        const work = `An iteration of ${formatNumber(per)} in ${language === "python" ? "Python" : "JavaScript"}${words}`;
        rows.push({ work, ...figures, target: { within: 1.5 } });
      }
    }
    return rows;
  });
