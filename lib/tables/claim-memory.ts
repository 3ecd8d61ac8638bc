// A process that runs out of memory is killed without a word, so whatever holds rows asks here first.
import { fatal } from "../../actors/fatal.ts";

const MIB = 2 ** 20;
/** Looking costs microseconds, so it is done once for this many bytes. */
const LOOK_EVERY = 8 * MIB;
/** The rest is for what nobody claims: a batch under way, and garbage. */
const SHARE = 0.8;

/** Absent in a browser, whose tab has a limit that it does not tell. */
const node = (globalThis as { process?: Partial<NodeJS.Process> }).process;
let unseen = 0;

/** The memory of the machine, or of the container if that is less. */
export function machineMemory(): number {
  const total = node?.getBuiltinModule?.("node:os").totalmem() ?? Infinity;
  return Math.min(total, node?.constrainedMemory?.() || Infinity);
}

/** Throws unless there is room for about this many more bytes. */
export function claimMemory(bytes: number): void {
  if ((unseen += bytes) < LOOK_EVERY) return;
  unseen = 0;
  const shortage = memoryShortage(bytes);
  if (shortage) throw shortage;
}

export function memoryShortage(bytes = 0): Error | undefined {
  if (!node?.getBuiltinModule) return undefined;
  const most = machineMemory();
  if (node.memoryUsage!.rss() + bytes > SHARE * most) {
    return outOfMemory(
      `The rows in memory have outgrown this machine's ${inMiB(most)}. With the run option "store" (--store), ` +
        `results wait on disk. Sorts, joins, queries and whatever else takes a whole table still need room for it`,
    );
  }
  const heap = node.getBuiltinModule("node:v8").getHeapStatistics();
  if (heap.used_heap_size <= SHARE * heap.heap_size_limit) return undefined;
  return outOfMemory(
    `The rows have outgrown JavaScript's heap of ${inMiB(heap.heap_size_limit)}. Read a result with "batches", ` +
      `from a "store" if it is large, or raise Node's --max-old-space-size`,
  );
}

/** It tells of the machine and not of the rows at hand, so neither a retry nor `skip` may pass over it. */
export function outOfMemory(message: string): Error {
  return fatal(new Error(message));
}

function inMiB(bytes: number): string {
  return `${Math.round(bytes / MIB)} MiB`;
}
