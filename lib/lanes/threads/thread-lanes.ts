// Lanes that run on worker threads: the run's end of them.
import { restoreVariables, saveVariables } from "../../snippets/javascript/saved-variables.ts";
import { saveNamespace } from "../../snippets/save-namespace.ts";
import type { Row } from "../../tables/value.ts";
import { type Graph, lookUp } from "../../workflow/graph.ts";
import type { Assembly } from "../../run/assembly.ts";
import { printToStandardError } from "../../run/hosts.ts";
import { laneWorkflow } from "../../workflow/lane-workflow.ts";
import type { OpenLane } from "../lane.ts";
import { mapValues, unpackError, unpackResult } from "../packed-result.ts";
import { seededOutside } from "../watch-generators.ts";
import { changedValues } from "../../run/loops/changes.ts";
import type { Iteration } from "../../run/loops/iteration.ts";
import type { RunOptions } from "../../run/options.ts";
import { LaneThread } from "./lane-thread.ts";
import { type OfRun, type PackedIteration, share } from "./thread-messages.ts";

export function threadLanes(assembly: Assembly, options: RunOptions): OpenLane {
  const { graph, plan, reporter, lifetime } = assembly;
  const { threads: count = 1, python, directory } = options;
  const run = serveThreads(assembly, options);
  const parameters = saveVariables(assembly.parameters);
  const threads: LaneThread[] = [];
  const packedOuter = new WeakMap<Iteration, Promise<PackedIteration[]>>();
  let opened = 0;
  lifetime.atEnd(() => Promise.all(threads.map((thread) => thread.giveBack())));

  return ({ loop, number, sides, outer }) => {
    lifetime.signal.throwIfAborted();
    const { calls } = (threads[number % count] ??= new LaneThread(run, (message) =>
      reporter.warn({ message }),
    ));
    const lane = opened++;
    const seeded = seededOutside(assembly, loop);
    if (outer && !packedOuter.has(outer)) packedOuter.set(outer, packAround(graph, outer));
    const ready = Promise.resolve(outer && packedOuter.get(outer)).then((around = []) => {
      const sent = {
        workflow: laneWorkflow(graph, loop),
        options: { mode: plan.mode, python, directory },
        parameters,
      };
      calls.send("open", lane, { loop, ...sent, sides: mapValues(sides, share), around, seeded });
    });
    /** A failure is for the lane's job to report. */
    const steer = (method: "pause" | "resume" | "close"): Promise<void> =>
      ready.then(() => calls.call(method, lane)).catch(() => {});
    let abandon: ((error: Error) => void) | undefined;
    return {
      run: ({ rows, variables, ...job }) =>
        new Promise((resolve, reject) => {
          abandon = reject;
          ready
            .then(() =>
              calls.call("run", lane, {
                ...job,
                from: job.from,
                rows: share(rows),
                variables: saveVariables(variables),
              }),
            )
            .then((result) => resolve(unpackResult(result)))
            .catch(reject);
        }),
      check: outer || seeded.length > 0 ? () => calls.call("check", lane) : undefined,
      pause: () => steer("pause"),
      resume: () => void steer("resume"),
      // It does not wait for the thread, which may be stuck in a snippet.
      async close() {
        abandon?.(new Error("the lane was closed"));
        void steer("close");
      },
    };
  };
}

function serveThreads(
  { files, ledger, questions, reporter }: Assembly,
  { print = printToStandardError }: RunOptions,
): OfRun {
  return {
    print,
    note: async (note) => files.note(note),
    take: ledger.take.bind(ledger),
    enter: ledger.enter.bind(ledger),
    reach: ledger.reach.bind(ledger),
    leave: ledger.leave.bind(ledger),
    countFailure: ledger.countFailure.bind(ledger),
    quiet: ledger.quiet.bind(ledger),
    async ask(question, rows) {
      const answer = await questions.ask({ ...question, rows: restoreVariables(rows)["rows"] as Row[] });
      return answer === "park" ? answer : saveVariables(answer);
    },
    tell(event) {
      if ("packedError" in event) {
        const { packedError, ...rest } = event;
        reporter.events.next({ ...rest, error: unpackError(packedError) });
      } else if (event.type === "warning") {
        const { type: _, ...warning } = event;
        reporter.warn(warning);
      } else reporter.events.next(event);
    },
  };
}

async function packAround(
  graph: Graph,
  { entry, iteration, changes }: Iteration,
): Promise<PackedIteration[]> {
  const { loop, table, namespace, outer } = entry;
  // Only `initialization` can reach the table from there.
  const reachable = typeof lookUp(graph.nodes, loop).written["initialization"] === "string";
  const packed = {
    loop,
    iteration,
    table: share(reachable ? table.batches : []),
    variables: await saveNamespace(namespace, loop),
    changes: saveVariables(changedValues(changes)),
  };
  return [...(outer ? await packAround(graph, outer) : []), packed];
}
