// What a run counts for its result: runs of operators, iterations of loops, skips, and each loop's latest variables.
import type { Namespace, Variables } from "../snippets/host.ts";

/** An iteration that was skipped. */
export interface LoopFailure {
  /** From 0, within its entry into the loop. */
  readonly iteration: number;
  readonly operator: string;
  readonly message: string;
  readonly attempts: number;
}

export interface Counts {
  readonly runs: ReadonlyMap<string, number>;
  readonly iterations: ReadonlyMap<string, number>;
  /** By Loop Start id. */
  readonly failures?: ReadonlyMap<string, readonly LoopFailure[]> | undefined;
}

export class Tally implements Counts {
  readonly runs = new Map<string, number>();
  readonly iterations = new Map<string, number>();
  readonly failures = new Map<string, LoopFailure[]>();
  lastFailure: LoopFailure | undefined;
  /** The variables of each loop's latest entry. */
  readonly namespaces = new Map<string, Pick<Namespace, "read" | "release">>();

  countRun(operator: string, times = 1): void {
    this.runs.set(operator, (this.runs.get(operator) ?? 0) + times);
  }

  countIteration(loop: string, times = 1): void {
    this.iterations.set(loop, (this.iterations.get(loop) ?? 0) + times);
  }

  countFailure(loop: string, failure: LoopFailure): void {
    this.lastFailure = failure;
    if (!this.failures.get(loop)?.push(failure)) this.failures.set(loop, [failure]);
  }

  /** Counts that were made elsewhere: in another lane, or before a resume. */
  add({ runs, iterations, failures }: Counts): void {
    for (const [operator, times] of runs) this.countRun(operator, times);
    for (const [loop, times] of iterations) this.countIteration(loop, times);
    for (const [loop, list] of failures ?? []) for (const failure of list) this.countFailure(loop, failure);
  }

  enterLoop(loop: string, namespace: Pick<Namespace, "read" | "release">): void {
    this.namespaces.get(loop)?.release();
    this.namespaces.set(loop, namespace);
  }

  clear(): void {
    for (const namespace of this.namespaces.values()) namespace.release();
    for (const map of [this.runs, this.iterations, this.failures, this.namespaces]) map.clear();
  }

  async variables(): Promise<Map<string, Variables>> {
    const reads = [...this.namespaces].map(
      async ([loop, each]) => [loop, { ...(await each.read()) }] as const,
    );
    return new Map(await Promise.all(reads));
  }
}
