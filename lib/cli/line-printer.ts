// `run --jsonl`: the rows of the one output, a line each, as soon as they are certain.
import type { RecordBatch, Table } from "apache-arrow";
import type { Execution, OperatorDefinition, Workflow } from "../index.ts";
import type { Store } from "../run/storage/store.ts";
import { rowReader } from "../tables/row-reader.ts";
import { toJson } from "../tables/to-json.ts";
import { WorkflowError } from "../validation/workflow-error.ts";
import { type Graph, isLoopEnd, lookUp, outputNest } from "../workflow/graph.ts";
import { readWorkflow } from "../workflow/read-workflow.ts";
import { UsageError } from "./command.ts";
import type { Opened } from "./give-values.ts";
import { terminal } from "./terminal.ts";

const pieceLength = 1 << 16;

class UnreadError extends Error {
  override readonly name = "UnreadError";
}

type Printable = Pick<Execution, "result" | "cancel"> & Partial<Pick<Execution, "stream">>;

export interface LinePrinter {
  /** What to start in place of what was opened. */
  readonly opened: Opened;
  /** Prints the rows, and settles with the run. */
  print(execution: Printable): Promise<void>;
}

/**
 * A loop's rows come by its stream, and another operator's by one more operator after it, unless the workflow
 * must stay `asWritten`. What neither gives is printed from the result.
 */
export function linePrinter(
  { workflow, options }: Opened,
  { asWritten, isRemote }: { asWritten: boolean; isRemote: boolean },
): LinePrinter {
  const { graph, problems } = readWorkflow(workflow, options.operators);
  if (!graph) throw new WorkflowError(problems);
  const output = onlyOutput(graph);
  const node = lookUp(graph.nodes, output);
  const runsOnce = outputNest(graph.nests, node).length === 0;
  const collect = runsOnce && isLoopEnd(node) ? node.properties["collect"] : "last";
  if (collect === "none" && isRemote)
    throw new UsageError(`with --temporal, --jsonl prints from the result, but "${output}" collects no rows`);
  const taps = runsOnce && !isLoopEnd(node) && !asWritten;
  let isResumed = false;
  let isUnread = false;
  let cancel: (() => void) | undefined;
  let isOpen = options.store === undefined;
  let onOpen: (() => void) | undefined;

  function print(batch: RecordBatch): void {
    if (isUnread || printBatch(batch)) return;
    isUnread = true;
    cancel?.();
  }

  /** A stream leaves out what an earlier run has committed. The result has that too, if the loop keeps it. */
  const noticingResume = (store: Store): Store => ({
    async open(run) {
      const opened = await store.open(run);
      isResumed = opened.from !== undefined && collect === "all";
      isOpen = true;
      onOpen?.();
      return opened;
    },
  });

  async function printAll(execution: Printable): Promise<void> {
    let stream: AsyncIterable<{ table: Table }> | undefined;
    // Not before it is known to be wanted: with a store, a reader that leaves cancels the run.
    const listening = new Promise<void>((resolve) => {
      onOpen = () => {
        if (collect !== "last" && !isResumed) stream = execution.stream?.(output);
        resolve();
      };
      if (isOpen) onOpen();
    });
    await Promise.race([listening, execution.result]);
    for await (const { table } of stream ?? []) {
      table.batches.forEach(print);
      // To ask for the next would count this one as taken.
      if (isUnread) break;
    }
    const result = await execution.result;
    if (taps || stream) return;
    for await (const batch of result.batches(output)) if (!printBatch(batch)) return;
  }

  return {
    opened: {
      workflow: taps ? withPrinter(workflow, output, print) : workflow,
      options: { ...options, store: options.store && noticingResume(options.store) },
    },
    async print(execution) {
      cancel = execution.cancel;
      try {
        await printAll(execution);
      } catch (error) {
        execution.cancel();
        await execution.result.catch(() => {});
        if (!isUnread || (error as Error).name !== "AbortError") throw error;
        throw new UnreadError("nothing reads standard output any more, so the run is cancelled");
      }
    },
  };
}

function onlyOutput({ outputs }: Graph): string {
  if (outputs.length === 1) return outputs[0]!;
  const found = outputs.map((id) => JSON.stringify(id)).join(", ") || "none";
  throw new UsageError(
    `--jsonl prints a single output, but the workflow has ${found}; list one in "outputs"`,
  );
}

function withPrinter(workflow: Workflow, input: string, batch: (batch: RecordBatch) => void): Workflow {
  const type: OperatorDefinition = { type: "jsonl", open: () => ({ batch }) };
  let id = "--jsonl";
  while (Object.hasOwn(workflow.operators, id)) id += "#";
  return { ...workflow, operators: { ...workflow.operators, [id]: { type, input } }, outputs: [id] };
}

/** Says whether anybody is still reading. */
function printBatch(batch: RecordBatch): boolean {
  const read = rowReader(batch);
  let piece = "";
  for (let row = 0, length = batch.numRows; row < length; row++) {
    piece += `${JSON.stringify(toJson(read(row)))}\n`;
    if (piece.length < pieceLength) continue;
    if (!terminal.out(piece)) return false;
    piece = "";
  }
  return terminal.out(piece);
}
