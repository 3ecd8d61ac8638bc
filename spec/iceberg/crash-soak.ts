// Crashes generated workflows at random steps of their stores, crashes the resumed runs too, and checks each ending.
import { seededRandom } from "../../lib/testing/random.ts";
import { type Remains, runFrom, runIn } from "./crash-points.ts";
import { generate } from "./habits.ts";
import { isSameOrRefused } from "./one-result.ts";

const CRASHES_EACH = 12;

/** Throws, naming the workflow's seed, on a wrong result. */
export async function crashAndResume(options: { crashes: number; seed: number }) {
  const counts = { crashes: 0, workflows: 0, refusals: 0 };
  while (counts.crashes < options.crashes) {
    const seed = options.seed + counts.workflows++;
    const random = seededRandom(seed, 0);
    const { workflow, sequential, files } = generate(seed, "javascript");
    const expected = await runIn(files, sequential);
    const waiting: Remains[] = [{ disk: new Map(), files }];
    for (let resumes = 0; resumes <= CRASHES_EACH && waiting.length > 0; resumes++) {
      const [remains] = waiting.splice(Math.floor(random() * waiting.length), 1);
      const settings = { commitEvery: [0, 0, 5, Infinity][Math.floor(random() * 4)] };
      const { ending, crashes } = await runFrom(remains!, workflow, {
        settings,
        crashesAt: () => random() < 0.04,
      });
      if (!isSameOrRefused(ending, expected, `seed ${seed}, resume ${resumes}`)) counts.refusals++;
      if (resumes > 0 && ++counts.crashes === options.crashes) break;
      waiting.push(...crashes);
    }
  }
  return counts;
}
