import type { Observable } from "rxjs";
import type { RunEvent } from "../index.ts";
import type { TemporalEvent } from "../temporal/index.ts";
import { printable } from "./format/printable.ts";
import { isTerminal, terminal } from "./terminal.ts";

const redrawEvery = 100;

/** Prints a run's warnings and, on a terminal, a line that says how far it is. Gives the way to stop. */
export function showProgress(events$: Observable<RunEvent | TemporalEvent>): () => void {
  const started = performance.now();
  // The iteration of each loop now running, outermost first.
  let running = new Map<string, number>();

  function draw(): void {
    const seconds = `${((performance.now() - started) / 1000).toFixed(1)} s`;
    const loops = [...running].map(([loop, iteration]) => `${printable(loop)}: iteration ${iteration}`);
    terminal.showStatus(`${seconds}  ${loops.join(" > ") || "running"}`);
  }

  const timer =
    isTerminal(2) && process.env.TERM !== "dumb" ? setInterval(draw, redrawEvery).unref() : undefined;
  const subscription = events$.subscribe((event) => {
    if (event.type === "iterationStarted") running.set(event.loop, event.iteration);
    else if (event.type === "iterationEnded" && !event.again) running.delete(event.loop);
    else if (event.type === "progress")
      running = new Map(event.iterations.map((at) => [at.loop, at.iteration]));
    else if (event.type === "notice") terminal.err(`dalsegno: ${printable(event.message)}\n`);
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
