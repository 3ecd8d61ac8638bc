import { attemptLeavesNothing } from "./checks/attempt-leaves-nothing.ts";
import { balanceAfterSkip } from "./checks/balance-after-skip.ts";
import { bounded } from "./checks/bounded.ts";
import { consumedOnce } from "./checks/consumed-once.ts";
import { countersBalance } from "./checks/counters-balance.ts";
import { ends } from "./checks/ends.ts";
import { fifo } from "./checks/fifo.ts";
import { iterationsApart } from "./checks/iterations-apart.ts";
import { nothingLeft } from "./checks/nothing-left.ts";
import { oneReset } from "./checks/one-reset.ts";
import { reentryAfterRead } from "./checks/reentry-after-read.ts";
import { runsOnce } from "./checks/runs-once.ts";
import { skipLeavesNothing } from "./checks/skip-leaves-nothing.ts";
import { stateBeforeData } from "./checks/state-before-data.ts";
import { stillWhilePaused } from "./checks/still-while-paused.ts";
import { type Timeline, timelineOf } from "./timeline.ts";
import type { Trace } from "./observation.ts";

const checks = {
  fifo,
  bounded,
  stateBeforeData,
  countersBalance,
  consumedOnce,
  reentryAfterRead,
  iterationsApart,
  oneReset,
  runsOnce,
  attemptLeavesNothing,
  skipLeavesNothing,
  balanceAfterSkip,
  stillWhilePaused,
  ends,
  nothingLeft,
} satisfies Record<string, (timeline: Timeline) => Iterable<string>>;

export type Guarantee = keyof typeof checks;

export const guarantees = Object.keys(checks) as readonly Guarantee[];

export interface Violation {
  readonly guarantee: Guarantee;
  readonly message: string;
}

/** The first violation of each guarantee that the trace breaks. */
export function checkTrace(trace: Trace, chosen: readonly Guarantee[] = guarantees): Violation[] {
  const timeline = timelineOf(trace);
  return chosen.flatMap((guarantee) => {
    if (!guarantees.includes(guarantee)) {
      throw new TypeError(
        `there is no guarantee ${JSON.stringify(guarantee)}; there are ${guarantees.join(", ")}`,
      );
    }
    const [message] = checks[guarantee](timeline);
    return message === undefined ? [] : { guarantee, message };
  });
}
