// What a run counts for its result: runs of operators, iterations of loops, and each loop's latest variables.
import type { Namespace, Variables } from "../snippets/host.ts";

export interface Counts {
  readonly runs: ReadonlyMap<string, number>;
  readonly iterations: ReadonlyMap<string, number>;
}

export class Tally implements Counts {
  readonly runs = new Map<string, number>();
  readonly iterations = new Map<string, number>();
  /** The variables of each loop's latest entry. */
  readonly namespaces = new Map<string, Pick<Namespace, "read" | "release">>();

  countRun(operator: string, times = 1): void {
    this.runs.set(operator, (this.runs.get(operator) ?? 0) + times);
  }

  countIteration(loop: string, times = 1): void {
    this.iterations.set(loop, (this.iterations.get(loop) ?? 0) + times);
  }

  /** Counts that were made elsewhere: in another lane, or before a resume. */
  add({ runs, iterations }: Counts): void {
    for (const [operator, times] of runs) this.countRun(operator, times);
    for (const [loop, times] of iterations) this.countIteration(loop, times);
  }

  enterLoop(loop: string, namespace: Pick<Namespace, "read" | "release">): void {
    this.namespaces.get(loop)?.release();
    this.namespaces.set(loop, namespace);
  }

  clear(): void {
    for (const namespace of this.namespaces.values()) namespace.release();
    for (const map of [this.runs, this.iterations, this.namespaces]) map.clear();
  }

  async variables(): Promise<Map<string, Variables>> {
    const reads = [...this.namespaces].map(
      async ([loop, each]) => [loop, { ...(await each.read()) }] as const,
    );
    return new Map(await Promise.all(reads));
  }
}
