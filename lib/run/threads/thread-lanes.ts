// Lanes that run on worker threads: the run's end of them.
import { restoreVariables, saveVariables } from "../../snippets/javascript/saved-variables.ts";
import { laneWorkflow } from "../lanes/lane-workflow.ts";
import type { Done, OpenLane } from "../lanes/lane.ts";
import { changedValues } from "../loops/changes.ts";
import type { Iteration } from "../loops/iteration.ts";
import { printToStandardError } from "../hosts.ts";
import type { RunOptions } from "../options.ts";
import { RunError } from "../run-error.ts";
import type { Assembly } from "../assembly.ts";
import { saveNamespace } from "../../snippets/save-namespace.ts";
import { type Graph, lookUp } from "../../workflow/graph.ts";
import { LaneThread } from "./lane-thread.ts";
import { type FromThread, mapValues, type PackedIteration, share, unpack } from "./thread-messages.ts";

export function threadLanes(
  { graph, plan, files, reporter, lifetime }: Assembly,
  options: RunOptions,
): OpenLane {
  const { threads: count = 1, python, directory, print = printToStandardError } = options;
  const threads: LaneThread[] = [];
  const jobs = new Map<number, { resolve(done: Done): void; reject(error: Error): void }>();
  const surroundings = new WeakMap<Iteration, Promise<PackedIteration[]>>();
  let death: Error | undefined;
  let opened = 0;
  lifetime.atEnd(() => Promise.all(threads.map((thread) => thread.giveBack())));

  function receive(message: FromThread, from: LaneThread): void {
    if (message.type === "print") print(message.text);
    else if (message.type === "note") void note(message, from);
    else if (message.type === "warning") reporter.warn(message.warning);
    else if (message.type === "failed")
      jobs.get(message.lane)?.reject(new RunError(message.reason, message.place));
    else if (message.type === "done") {
      const { rows, listed, counts, variables } = message;
      jobs.get(message.lane)?.resolve({
        rows: unpack(rows),
        listed: mapValues(listed, unpack),
        counts,
        variables: mapValues(variables, restoreVariables),
      });
    }
  }

  async function note({ id, note: given }: FromThread & { type: "note" }, from: LaneThread): Promise<void> {
    try {
      await files.note(given);
      from.send({ type: "noted", id });
    } catch (error) {
      from.send({ type: "noted", id, error: (error as Error).message });
    }
  }

  function onDeath(reason: string): void {
    death = new Error(reason);
    for (const job of jobs.values()) job.reject(death);
  }

  return ({ loop, number, sides, outer }) => {
    lifetime.signal.throwIfAborted();
    const thread = (threads[number % count] ??= new LaneThread(receive, onDeath));
    const lane = opened++;
    if (outer && !surroundings.has(outer)) surroundings.set(outer, packAround(graph, outer));
    const ready = Promise.resolve(outer && surroundings.get(outer)).then((around = []) => {
      const sent = { workflow: laneWorkflow(graph, loop), options: { mode: plan.mode, python, directory } };
      if (!lifetime.signal.aborted)
        thread.send({ type: "open", lane, loop, ...sent, sides: mapValues(sides, share), around });
    });
    return {
      async run({ iteration, rows, variables }) {
        await ready;
        lifetime.signal.throwIfAborted();
        if (death) throw death;
        thread.send({ type: "run", lane, iteration, rows: share(rows), variables: saveVariables(variables) });
        return new Promise((resolve, reject) => jobs.set(lane, { resolve, reject }));
      },
      async close() {
        jobs.get(lane)?.reject(new Error("the lane was closed"));
        jobs.delete(lane);
        if (!lifetime.signal.aborted) thread.send({ type: "close", lane });
      },
    };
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
