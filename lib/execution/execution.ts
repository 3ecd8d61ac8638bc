// The handle that steers a run.
import type { Observable } from "rxjs";
import { copyVariables } from "../snippets/copy-variables.ts";
import type { Variables } from "../snippets/host.ts";
import { suggest } from "../validation/nearest.ts";
import type { Workflow } from "../workflow/workflow.ts";
import type { RunEvent } from "../run/events.ts";
import type { Streamed } from "../run/loops/loop-streams.ts";
import type { RunOptions } from "../run/options.ts";
import type { Answer } from "../run/questions/question.ts";
import type { RunResult } from "../run/run-result.ts";
import { type Overrides, Run } from "./run.ts";
import type { Breakpoint } from "../run/steering/breakpoints.ts";
import { prepareEdit } from "../run/steering/edit-variables.ts";
import type { Status } from "../run/steering/remote.ts";

export type { Overrides };

export interface Execution {
  readonly events$: Observable<RunEvent>;
  /** Rejects with a `WorkflowError`, a `RunError`, a `WaitingError` or an `AbortError`. */
  readonly result: Promise<RunResult>;
  readonly status: Status;
  /** Settles once nothing is running any more, or the run is resumed or over. */
  readonly pause: () => Promise<void>;
  /** Runs to the end of an iteration, of the innermost loop or of the one with this Loop Start, and pauses. */
  readonly step: (loop?: string) => Promise<void>;
  readonly resume: () => void;
  readonly cancel: () => void;
  /** Starts no more calls, and cancels once those under way are kept. Its job is left `interrupted`. */
  readonly stop: () => Promise<void>;
  /** The variables of each loop that has been entered, by Loop Start id. */
  readonly variables: () => Promise<Record<string, Variables>>;
  /** Gives variables of a loop new values, while the run is paused. */
  readonly setVariables: (loop: string, values: Variables) => Promise<void>;
  /** Replaces the breakpoints. */
  readonly setBreakpoints: (breakpoints: readonly Breakpoint[]) => Promise<void>;
  /** The rows of each iteration of the loop with this Loop End: in order, or else as they finish. */
  readonly stream: (loopEnd: string, options?: { readonly ordered?: boolean }) => AsyncIterable<Streamed>;
  /** Answers an open question, by its token or its id. */
  readonly answer: (token: string, answer: Answer) => void;
}

export function start(workflow: Workflow, options: RunOptions = {}): Execution {
  return launch(workflow, options, {});
}

export function run(workflow: Workflow, options: RunOptions = {}): Promise<RunResult> {
  // A promise of its own, so that a failure which nobody awaits is reported.
  return start(workflow, options).result.then((result) => result);
}

export function launch(workflow: Workflow, options: RunOptions, overrides: Overrides): Execution {
  const run = new Run(workflow, options, overrides);
  const { remote, result, reporter } = run;

  function requirePaused(): void {
    if (remote.status !== "paused") throw new Error("variables can be edited only while the run is paused");
  }

  return {
    events$: reporter.events.asObservable(),
    result,
    get status() {
      return remote.status;
    },
    pause: () => remote.pause(),
    resume: () => remote.resume(),
    cancel: run.cancel,
    stop: () => run.stop(),
    step(loop) {
      const unknown = loop === undefined ? undefined : unknownEnd(workflow, "loopStart", loop);
      return unknown ? Promise.reject(unknown) : remote.step(loop);
    },
    async variables() {
      if (!run.lifetime.signal.aborted) {
        // Copies, since the loop goes on to change its lists in place.
        const live = [...((await run.assembly?.tally.variables()) ?? [])];
        return Object.fromEntries(live.map(([loop, variables]) => [loop, copyVariables(variables)]));
      }
      const loops = await result.then((done) => Object.entries(done.loops)).catch(() => []);
      return Object.fromEntries(loops.map(([loop, { variables }]) => [loop, variables]));
    },
    async setVariables(loop, values) {
      requirePaused();
      const edit = await prepareEdit(await run.assembled, loop, copyVariables(values));
      requirePaused();
      edit();
      reporter.events.next({ type: "variablesEdited", loop });
      remote.tell({ type: "commit" });
      await remote.pause();
    },
    setBreakpoints(breakpoints) {
      // One after another, so that the last call wins.
      const set = Promise.allSettled(run.preparations.splice(0)).then(async () => {
        const { graph, hosts } = await run.assembled;
        if (remote.status !== "over") await run.breakpoints.set(breakpoints, graph, hosts);
      });
      run.preparations.push(set);
      return set;
    },
    stream(loopEnd, { ordered = true } = {}) {
      const unknown = unknownEnd(workflow, "loopEnd", loopEnd);
      if (unknown) throw unknown;
      return run.streams.of(loopEnd).read(ordered);
    },
    answer: (token, answer) => remote.inContext(() => run.questions.answer(token, answer)),
  };
}

function unknownEnd({ operators }: Workflow, type: "loopStart" | "loopEnd", id: string): Error | undefined {
  const ids = Object.keys(operators).filter((each) => operators[each]?.type === type);
  if (ids.includes(id)) return undefined;
  const name = type === "loopStart" ? "Loop Start" : "Loop End";
  return new Error(`there is no ${name} ${JSON.stringify(id)}${suggest(id, ids)}`);
}
