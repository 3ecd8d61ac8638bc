import type { RunOptions } from "../run/options.ts";
import { WorkflowError } from "../validation/workflow-error.ts";
import type { Workflow } from "../workflow/workflow.ts";
import { checkTrace, type Violation } from "./check-trace.ts";
import { type Faults, seededFaults } from "./faults.ts";
import { play, type Played } from "./play.ts";
import { recordTo } from "./record-to.ts";
import { seededStrategy } from "./strategy.ts";
import { World } from "./world.ts";

export interface SimulationOptions extends RunOptions {
  /** A whole number. It decides every order and every delay. */
  readonly seed: number;
  readonly faults?: Faults | undefined;
  /** How many frames a data channel holds. By default the seed decides. */
  readonly channelCapacity?: number | undefined;
  /** Where to save the run, for `dalsegno inspect`. */
  readonly traceFile?: string | undefined;
  /** With false, a failure or a broken guarantee is handed back and not thrown. */
  readonly check?: boolean | undefined;
  /** A run that takes more turns counts as endless. By default 100,000: the trace is kept in memory. */
  readonly maxTurns?: number | undefined;
  /** Milliseconds to wait for a pending promise before letting others go first. By default 5,000. */
  readonly patience?: number | undefined;
  /** Milliseconds in which nothing happens before a run counts as hung. By default 60,000. */
  readonly timeout?: number | undefined;
}

export interface Simulation extends Played {
  readonly seed: number;
}

/** A guarantee was broken, or the run failed by itself. */
export class SimulationError extends Error {
  override readonly name = "SimulationError";

  constructor(
    readonly simulation: Simulation,
    readonly violations: readonly Violation[],
  ) {
    const { seed, error } = simulation;
    const lines = violations.slice(0, 5).map(({ guarantee, message }) => `${guarantee}: ${message}`);
    if (error && error.name !== "AbortError") lines.push(`the run ended with: ${error.message}`);
    super([`with seed ${seed}:`, ...lines].join("\n  "), { cause: error });
    // Test runners print and copy an error's properties, and a trace is long.
    Object.defineProperty(this, "simulation", { enumerable: false });
  }
}

/** Runs a workflow in the order that the seed chooses, and checks the guarantees on what happened. */
export async function simulate(workflow: Workflow, options: SimulationOptions): Promise<Simulation> {
  const {
    seed,
    faults = {},
    channelCapacity,
    traceFile,
    check = true,
    maxTurns = 100_000,
    patience = 5000,
    timeout = 60_000,
    ...runOptions
  } = { ...options };
  if (!Number.isSafeInteger(seed)) throw new TypeError(`"seed" must be a whole number`);
  for (const [name, value = 1] of Object.entries({ channelCapacity, maxTurns, patience, timeout })) {
    if (!Number.isInteger(value) || value < 1 || value >= 2 ** 31) {
      throw new TypeError(`"${name}" must be a whole number from 1 to ${2 ** 31 - 1}`);
    }
  }
  const world = new World({ ...seededStrategy(seed), ...(channelCapacity && { channelCapacity }) });
  const rules = { faultsAt: seededFaults(seed, faults), maxTurns, patience, timeout };
  const recording =
    traceFile === undefined ? undefined : await recordTo(traceFile, `Simulation with seed ${seed}`);
  const played = play(workflow, runOptions, world, { ...rules, launch: recording?.launch });
  const simulation = { seed, ...(await played.finally(recording?.close)) };
  if (simulation.error instanceof WorkflowError) throw simulation.error;
  if (!check) return simulation;
  const violations = checkTrace(simulation.trace);
  if (violations.length > 0 || failedByItself(simulation)) throw new SimulationError(simulation, violations);
  return simulation;
}

function failedByItself({ error }: Simulation): boolean {
  let cause: unknown = error;
  for (let depth = 0; cause instanceof Error && depth < 10; depth++, cause = cause.cause) {
    if (cause.name === "InjectedError") return false;
  }
  return error !== undefined && !["AbortError", "WaitingError"].includes(error.name);
}
