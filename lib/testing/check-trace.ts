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
import { stateBeforeData } from "./checks/state-before-data.ts";
import { stillWhilePaused } from "./checks/still-while-paused.ts";
import { type History, historyOf } from "./history.ts";
import type { Trace } from "./trace.ts";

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
  stillWhilePaused,
  ends,
  nothingLeft,
} satisfies Record<string, (history: History) => Iterable<string>>;

export type Guarantee = keyof typeof checks;

export const guarantees = Object.keys(checks) as readonly Guarantee[];

export interface Violation {
  readonly guarantee: Guarantee;
  readonly message: string;
}

/** The first violation of each guarantee that the trace breaks. */
export function checkTrace(trace: Trace, chosen: readonly Guarantee[] = guarantees): Violation[] {
  const history = historyOf(trace);
  return chosen.flatMap((guarantee) => {
    if (!guarantees.includes(guarantee)) {
      throw new TypeError(
        `there is no guarantee ${JSON.stringify(guarantee)}; there are ${guarantees.join(", ")}`,
      );
    }
    const [message] = checks[guarantee](history);
    return message === undefined ? [] : { guarantee, message };
  });
}
