// Visits every state that a workflow's actors can reach until the controller stops, and counts the ways there.
// The `terminate` messages that follow go in one order: all of theirs would outnumber the loops' own by millions.
// Actors cannot be copied, so each way into a new state is played from the start, and then on to the end.
import type { RunOptions, Workflow } from "../../lib/index.ts";
import { formatObservation } from "../../lib/testing/format-trace.ts";
import { play, type Played } from "../../lib/testing/play.ts";
import type { Choice } from "../../lib/testing/strategy.ts";
import type { Observation, Trace } from "../../lib/testing/observation.ts";
import { World } from "../../lib/testing/world.ts";

export interface Exploration {
  states: number;
  /** The runs that were played and checked. Together they take every transition out of every state. */
  runs: number;
  interleavings: bigint;
}

interface Node {
  choices: string[];
  next: (Node | undefined)[];
}

interface Options extends RunOptions {
  channelCapacity: number;
  delaysStore: boolean;
  /** With false, no two ways ever count as the same state. */
  merges?: boolean;
}

export async function explore(
  workflow: Workflow,
  options: Options,
  check: (run: Played) => void,
): Promise<Exploration> {
  const { channelCapacity, delaysStore, merges = true, ...runOptions } = options;
  const root: Node = { choices: ["start"], next: [] };
  const end: Node = { choices: [], next: [] };
  const known = new Map<string, Node>();
  const untried: { way: string[]; from: Node; by: number }[] = [{ way: [], from: root, by: 0 }];
  let runs = 0;

  for (let job = untried.pop(); job; job = untried.pop()) {
    const { way } = job;
    let edge: { from: Node; by: number } | undefined = job;
    let turn = 0;
    const fingerprint = new Fingerprint();

    function choose(offered: readonly Choice[]): number {
      const names = offered.map(({ name }) => name);
      if (edge && turn === way.length && !fingerprint.read(world.trace).controllerHasStopped) {
        const choices = names.toSorted();
        const key = merges ? fingerprint.toString() : way.join();
        const seen = known.get(key);
        const node = (edge.from.next[edge.by] = seen ?? { choices, next: [] });
        if (new Set(choices).size < choices.length) throw new Error("two choices have one name");
        if (node.choices.join() !== choices.join())
          throw new Error("two different states have one fingerprint");
        edge = seen ? undefined : { from: node, by: 0 };
        if (!seen) {
          known.set(key, node);
          for (let by = 1; by < choices.length; by++)
            untried.push({ way: [...way, choices[by]!], from: node, by });
          way.push(choices[0]!);
        }
      }
      return turn < way.length ? names.indexOf(way[turn++]!) : 0;
    }

    const delays = (callee: string) => delaysStore && callee === "store";
    const world = new World({ channelCapacity, choose, delays, commits: () => false, jitter: () => 0 });
    check(
      await play(workflow, runOptions, world, {
        faultsAt: () => [],
        maxTurns: 10_000,
        patience: 5000,
        timeout: 20_000,
      }),
    );
    if (edge) edge.from.next[edge.by] = end;
    runs += 1;
  }

  const ways = new Map([[end, 1n]]);
  const waysFrom = (node: Node): bigint => {
    if (!ways.has(node))
      ways.set(
        node,
        node.choices.reduce((sum, _, by) => sum + waysFrom(node.next[by]!), 0n),
      );
    return ways.get(node)!;
  };
  return { states: known.size, runs, interleavings: waysFrom(root) };
}

/**
 * An actor is deterministic and its channels keep their order, so it is known by what it has seen and done,
 * since it last finished a run. The order is left out, so two orders that differ only in a hidden effect are one.
 * The state of the whole is that of each actor, the messages on their way, and the documents.
 */
class Fingerprint {
  controllerHasStopped = false;
  #read = 0;
  readonly #actors = new Map<string, { finished: number; since: string[] }>();
  readonly #channels = new Map<string, string[]>();
  readonly #documents = new Map<string, string>();

  read(trace: Trace): this {
    for (const seen of trace.slice(this.#read)) this.#add(seen);
    this.#read = trace.length;
    return this;
  }

  toString(): string {
    const parts = [
      ...[...this.#actors].map(([id, { finished, since }]) => `${id} ${finished} ${since.toSorted().join()}`),
      ...[...this.#channels].flatMap(([name, queue]) => (queue.length > 0 ? `${name} ${queue.join()}` : [])),
      ...[...this.#documents].map(([uri, content]) => `${uri} ${content}`),
    ];
    return parts.toSorted().join("\n");
  }

  #add(seen: Observation): void {
    if (!("actor" in seen)) return;
    if (seen.type === "changed" && seen.actor === "controller") this.controllerHasStopped = !seen.active;
    const line = formatObservation(seen);
    const actor = this.#actors.get(seen.actor) ?? { finished: 0, since: [] };
    this.#actors.set(seen.actor, actor);
    actor.since.push(line);
    if (seen.type === "sent" || seen.type === "delivered") {
      const name = Object.values(seen.route).join();
      const queue = this.#channels.get(name) ?? [];
      this.#channels.set(name, queue);
      if (seen.type === "delivered") queue.shift();
      else queue.push(line);
      if (
        seen.type === "sent" &&
        ["workerCompleted", "regionCompleted", "enter"].includes(seen.message.type)
      ) {
        Object.assign(actor, { finished: actor.finished + 1, since: [line] });
      }
    } else if (seen.type === "storeAnswered" && !seen.call.startsWith("read")) {
      const before = seen.call === "append" ? this.#documents.get(seen.uri) : "";
      this.#documents.set(seen.uri, `${before}${line} in run ${actor.finished};`);
    }
  }
}
