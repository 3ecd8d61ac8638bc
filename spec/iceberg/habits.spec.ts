import { isDeepStrictEqual } from "node:util";
import { suite } from "uvu";
import * as assert from "uvu/assert";
import type { RunOptions } from "../../lib/index.ts";
import { withPrograms } from "../support/programs.ts";
import { beforeCommit, runFrom, runIn } from "./crash-points.ts";
import { generate, type Language } from "./habits.ts";
import { isSameOrRefused } from "./one-result.ts";

async function holdsFor(language: Language, seeds: number, options: RunOptions) {
  const verdicts: boolean[] = [];
  for (let seed = Number(process.env.SEED ?? 1); seed <= Number(process.env.SEEDS ?? seeds); seed++) {
    const { workflow, sequential, files } = generate(seed, language);
    const expected = await runIn(files, sequential, () => options);
    const judge = (ending, how: string) =>
      verdicts.push(isSameOrRefused(ending, expected, `seed ${seed}, ${how}`));
    if (!isDeepStrictEqual(workflow, sequential)) {
      judge(await runIn(files, workflow, () => options), "in lanes");
      judge(await runIn(files, workflow, () => ({ ...options, threads: 2 })), "on threads");
    }
    const stored = await runFrom({ disk: new Map(), files }, workflow, {
      ...options,
      crashesAt: beforeCommit,
    });
    judge(stored.ending, "on a store");
    for (const [commit, remains] of stored.crashes.entries()) {
      const { ending } = await runFrom(remains, workflow, {
        ...options,
        settings: { commitEvery: Infinity },
      });
      judge(ending, `from commit ${commit}`);
    }
  }
  const same = verdicts.filter(Boolean).length;
  assert.ok(same > 0.7 * verdicts.length, `only ${same} of ${verdicts.length} runs were not refused`);
}

const test = suite("everyday habits");
test("JavaScript gives one result plainly, on threads and resumed from every commit", () =>
  holdsFor("javascript", 12, {}));
test.run();

const { test: pandas, paths } = withPrograms(suite("everyday habits with pandas"), ["python"]);
pandas("Python gives one result plainly, on threads and resumed from every commit", () =>
  holdsFor("python", 8, { python: { executable: paths.python } }),
);
pandas.run();
