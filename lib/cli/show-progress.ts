import { isatty } from "node:tty";
import type { Execution } from "../index.ts";
import { printable } from "./format/printable.ts";
import { terminal } from "./terminal.ts";

const redrawEvery = 100;

/** Prints a run's warnings and, on a terminal, a line that says how far it is. Gives the way to stop. */
export function showProgress(events$: Execution["events$"]): () => void {
  const started = performance.now();
  // The loops now running, outermost first.
  const nest: { loop: string; iteration: number }[] = [];

  function draw(): void {
    const seconds = `${((performance.now() - started) / 1000).toFixed(1)} s`;
    const loops = nest.map(({ loop, iteration }) => `${printable(loop)}: iteration ${iteration}`);
    terminal.showStatus(`${seconds}  ${loops.join(" > ") || "running"}`);
  }

  const timer = isatty(2) && process.env.TERM !== "dumb" ? setInterval(draw, redrawEvery).unref() : undefined;
  const subscription = events$.subscribe({
    next(event) {
      if (event.type === "warning") {
        terminal.warn(`operator ${JSON.stringify(event.operator)}: ${event.message}`);
      } else if (timer && event.type === "iterationStarted") {
        const depth = nest.findIndex(({ loop }) => loop === event.loop);
        if (depth >= 0) nest.length = depth;
        nest.push(event);
      }
    },
    error() {}, // The run's result reports it.
  });

  return () => {
    subscription.unsubscribe();
    clearInterval(timer);
    terminal.hideStatus();
  };
}
