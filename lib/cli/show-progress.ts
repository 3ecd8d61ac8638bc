import type { Observable } from "rxjs";
import type { RunEvent } from "../index.ts";
import type { TemporalEvent } from "../temporal/index.ts";
import { printable } from "./format/printable.ts";
import { Progress } from "./progress.ts";
import { isTerminal, terminal } from "./terminal.ts";

const redrawEvery = 100;

/** Prints a run's warnings and, on a terminal, a line that says how far it is. Gives the way to stop. */
export function showProgress(events$: Observable<RunEvent | TemporalEvent>): () => void {
  const started = performance.now();
  const elapsed = (): number => performance.now() - started;
  const progress = isTerminal(2) && process.env.TERM !== "dumb" ? new Progress() : undefined;
  const timer =
    progress && setInterval(() => terminal.showStatus(progress.describe(elapsed())), redrawEvery).unref();
  const subscription = events$.subscribe((event) => {
    progress?.note(event, elapsed());
    if (event.type === "notice") terminal.err(`dalsegno: ${printable(event.message)}\n`);
    else if (event.type === "warning") {
      const place = event.operator === undefined ? "" : `operator ${JSON.stringify(event.operator)}: `;
      terminal.warn(place + event.message);
    }
  });

  return () => {
    subscription.unsubscribe();
    clearInterval(timer);
    terminal.hideStatus();
  };
}
