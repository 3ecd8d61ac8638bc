// Follows the loops of one set of actors: which iteration each is in, and its variables at the two moments
// when nothing is changing them, as Loop Start's worker and Loop End's report that they are through.
import { isPending } from "../../../actors/awaitable.ts";
import type { Ending, StampedState } from "../../../actors/messages.ts";
import { Iteration } from "../../run/loops/iteration.ts";
import type { PhaseRecord, Path } from "./records.ts";
import type { RecordQueue } from "./record-queue.ts";
import type { VariableReader } from "./variable-reader.ts";

export interface LoopWatchOptions {
  readonly lane: string;
  /** For a lane, the first iteration that it is dealt. */
  readonly first: Iteration | undefined;
  /** For each Loop Start id, the ids around it and then its own. */
  readonly nests: ReadonlyMap<string, readonly string[]>;
  readonly queue: RecordQueue;
  readonly variables: VariableReader;
  /** Hears of each record as it happens, although the queue may hold it back. */
  readonly onPhase: (record: PhaseRecord) => void;
}

export class LoopWatch {
  readonly #options: LoopWatchOptions;
  readonly #numbers = new Map<string, number>();
  readonly #entered = new Set<string>();
  readonly #states = new Map<string, Iteration>();
  readonly #ofEach = new Map<string, readonly string[]>();
  /** What each condition said, which Loop End's worker does not report. */
  readonly #held = new Map<string, boolean | undefined>();

  constructor(options: LoopWatchOptions) {
    this.#options = options;
  }

  pathOf(loop: string): Path {
    return (this.#options.nests.get(loop) ?? [loop]).map((each) => this.#numbers.get(each) ?? null);
  }

  /** Loop Start's region is entered. */
  enter(loop: string, reentry: StampedState | undefined): void {
    this.#entered.add(loop);
    this.#states.delete(loop);
    this.#numbers.delete(loop);
    if (reentry) return this.learn(reentry);
    if (loop === this.#options.first?.loop) return this.#learn(this.#options.first);
    if (this.#isSkipped(loop)) return;
    this.#numbers.set(loop, 0);
    this.#record(loop, "began");
  }

  /** Takes a state that a worker emits or reads. */
  learn({ content }: StampedState): void {
    if (content instanceof Iteration) this.#learn(content);
  }

  startCompleted(loop: string): void {
    if (!this.#isSkipped(loop)) this.#record(loop, this.#states.has(loop) ? "output" : "empty");
  }

  advanced(loop: string, held: boolean | undefined): void {
    this.#held.set(loop, held);
  }

  endCompleted(loop: string, ending: Ending): void {
    this.#record(loop, ending, this.#held.get(loop));
  }

  /** Something has happened to a loop that its own workers do not report. */
  note(loop: string, phase: "over" | "stopped" | "edited"): void {
    void this.#record(loop, phase);
  }

  /** Gives a promise if the variables are still being read. */
  failed(loop: string): PromiseLike<void> | void {
    return this.#record(loop, "failed");
  }

  /** Inside a loop of no iterations, the regions run once with no state, and no loop is entered. */
  #isSkipped(loop: string): boolean {
    const outer = this.#options.nests.get(loop)?.at(-2);
    return outer !== undefined && this.#entered.has(outer) && !this.#states.has(outer);
  }

  #namesOfEach({ loop, entry, iteration }: Iteration): readonly string[] {
    if (!this.#ofEach.has(loop)) this.#ofEach.set(loop, Object.keys(entry.parts?.variables(iteration) ?? {}));
    return this.#ofEach.get(loop) ?? [];
  }

  #learn(state: Iteration): void {
    const { loop, iteration, entry } = state;
    if (this.#states.has(loop)) return;
    // After a resume, this is the first word of the loops around it. A lane leaves those to the run's own actors.
    if (entry.outer && this.#options.lane === "") this.#learn(entry.outer);
    const hasBegun = this.#numbers.get(loop) === iteration;
    this.#states.set(loop, state);
    for (const each of state.path()) this.#numbers.set(each.loop, each.iteration);
    if (!hasBegun) this.#record(loop, "began");
    if (this.#options.lane === "" && !this.#entered.has(loop)) this.#record(loop, "output");
  }

  #record(loop: string, phase: PhaseRecord["phase"], held?: boolean): PromiseLike<void> | void {
    const { lane, first, queue, variables, onPhase } = this.#options;
    const state = this.#states.get(loop);
    const total = state?.entry.parts?.count;
    const record: PhaseRecord = {
      type: "phase",
      lane,
      loop,
      path: this.pathOf(loop),
      phase,
      total,
      held,
    };
    onPhase(record);
    // By the time a lane ends an iteration, it holds the variables of its next.
    const isReadable =
      phase !== "began" && !(loop === first?.loop && (phase === "jumped" || phase === "exited"));
    const namespace = isReadable && state?.entry.namespace;
    if (!namespace) return queue.push(record);

    const slot = queue.reserve(record);
    const ofEach = this.#namesOfEach(state);
    const fill = (values?: PhaseRecord["variables"]): void => {
      record.variables = values?.map((each) =>
        ofEach.includes(each.name) ? { ...each, fixed: true, ofEach: true } : each,
      );
      queue.close(slot);
    };
    // An interpreter that has died or been stopped has no variables to give; the run reports why.
    try {
      // These come seldom, and are what people look at first.
      const isLast =
        ["failed", "stopped", "edited"].includes(phase) || (phase === "exited" && record.path.length === 1);
      // Until Loop Start runs, what `each` sets is still that of the iteration before.
      const isHeld = phase === "stopped" || phase === "edited";
      const coming = isHeld ? state.entry.parts?.variables(state.iteration) : undefined;
      const answer = variables.read(namespace, isLast, coming);
      if (isPending(answer)) return answer.then(fill, () => fill());
      fill(answer);
    } catch {
      fill();
    }
  }
}
