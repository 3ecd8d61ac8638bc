// An iteration that waits for an answer, taken out of its lane as text: documents, inner loops and counts.
import type { StampedState } from "../../actors/messages.ts";
import type { Schedule } from "../../actors/schedule.ts";
import type { Checkpoint } from "../../actors/store.ts";
import { restoreVariables, saveForShow, saveVariables } from "../snippets/javascript/saved-variables.ts";
import { saveNamespace } from "../snippets/save-namespace.ts";
import { tableOf } from "../tables/table-of.ts";
import { lookUp } from "../workflow/graph.ts";
import { outputUris } from "../workflow/plan/uris.ts";
import type { Assembly } from "../run/assembly.ts";
import { type Entry, Iteration, iterationIn } from "../run/loops/iteration.ts";
import type { Question } from "../run/questions/question.ts";
import { runErrorFrom } from "../run/run-error.ts";
import type { Counts } from "../run/tally.ts";
import type { LaneDocuments } from "./lane-documents.ts";
import type { Parked } from "./lane.ts";
import type { Lanes } from "./lanes.ts";
import { pack, type Packed, unpack } from "./packed-result.ts";
import { stillOpen } from "./still-open.ts";

export interface LaneState {
  readonly assembly: Assembly;
  readonly documents: LaneDocuments;
  readonly schedule: Schedule;
  /** Its own concurrent loops. */
  readonly lanes: Lanes;
  /** Into the loop that it is a lane of. */
  readonly entry: Entry;
  /** The questions that it has parked on. */
  readonly unanswered: readonly Question[];
}

type SavedIteration = Pick<Iteration, "loop" | "iteration" | "changes" | "skipped">;
type SavedState = Omit<StampedState, "content"> & { readonly content: SavedIteration };

type SavedLane = {
  readonly position: number;
  readonly reentry: SavedState | undefined;
  readonly results: Map<string, Packed>;
  readonly states: Map<string, SavedState[]>;
  /** The inner loops that are under way, outermost first. */
  readonly entries: { readonly loop: string; readonly outer: SavedIteration; readonly variables: string }[];
  /** The last variables of the other inner loops. */
  readonly ended: Map<string, string>;
  readonly counts: Counts;
  readonly ahead: readonly string[];
};

export async function park(lane: LaneState, checkpoint: Checkpoint): Promise<Parked> {
  const { assembly, documents, schedule, lanes } = lane;
  const { runs, iterations, failures, namespaces } = assembly.tally;
  const { position, reentry } = checkpoint;
  const loops = schedule.regions[position]?.loops ?? [];
  const live = new Map<string, Entry>();

  /** A document that is reused can still hold states of an entry that has ended. Nothing will read those. */
  function saveState(state: StampedState): SavedState[] {
    const content = iterationIn(state);
    const { loop, entry } = content;
    if (entry !== lane.entry && !(loops.includes(loop) && namespaces.get(loop) === entry.namespace))
      return [];
    for (let each = entry; each !== lane.entry; each = each.outer!.entry) live.set(each.loop, each);
    return [{ ...state, content: saveIteration(content) }];
  }

  const saved: SavedLane = {
    position,
    reentry: reentry && saveState(reentry)[0],
    results: new Map(),
    states: new Map(),
    entries: [],
    ended: new Map(),
    counts: { runs, iterations, failures },
    ahead: lanes.ahead.records(),
  };
  for (const { output, backups = [] } of schedule.regions.flatMap(({ workers }) => workers)) {
    for (const uri of [output?.result, output?.failures, ...backups.map(({ backup }) => backup)]) {
      if (uri !== undefined && documents.exists(uri)) saved.results.set(uri, pack(documents.read(uri)));
    }
    if (output && documents.exists(output.state))
      saved.states.set(output.state, documents.readState(output.state).flatMap(saveState));
  }
  for (const { loop, outer, namespace } of loops.flatMap((each) => live.get(each) ?? [])) {
    const variables = await saveNamespace(namespace, loop).catch((cause: unknown) => {
      throw runErrorFrom({ cause, operator: loop, state: outer });
    });
    saved.entries.push({ loop, outer: saveIteration(outer!), variables });
  }
  for (const [loop, namespace] of namespaces) {
    if (!live.has(loop)) saved.ended.set(loop, saveForShow(await namespace.read()));
  }
  const all = stillOpen(lane.unanswered, assembly.graph, lanes.ahead, lane.entry.loop);
  return { status: "parked", saved: saveVariables(saved), questions: saveForShow({ all }) };
}

/** Into a lane that has not started. */
export async function unpark({ saved: text }: Parked, lane: LaneState): Promise<Checkpoint> {
  const { assembly, documents, lanes } = lane;
  const { graph, loops, tally } = assembly;
  const saved = restoreVariables(text) as SavedLane;
  const entries = new Map([[lane.entry.loop, lane.entry]]);
  const iterationOf = ({ loop, iteration, changes, skipped }: SavedIteration): Iteration =>
    new Iteration(lookUp(entries, loop), iteration, changes, skipped);
  const stateOf = (state: SavedState): StampedState => ({ ...state, content: iterationOf(state.content) });

  tally.add(saved.counts);
  lanes.ahead.restore(saved.ahead);
  for (const [uri, packed] of saved.results) documents.fill(uri, unpack(packed));
  for (const [loop, variables] of saved.ended)
    tally.enterLoop(loop, { read: () => restoreVariables(variables), release() {} });
  for (const { loop, outer, variables } of saved.entries) {
    const table = tableOf(documents.read(outputUris(lookUp(graph.nodes, loop).inputs[0]!.from).result));
    const entry = await lookUp(loops, loop).createEntry(table, iterationOf(outer));
    await entry.namespace.restore(variables);
    entries.set(loop, entry);
  }
  const states = new Map([...saved.states].map(([uri, rows]) => [uri, rows.map(stateOf)]));
  for (const [uri, rows] of states) documents.writeState(uri, rows);
  const reentry = saved.reentry && stateOf(saved.reentry);
  recallColumns(lane, [...states.values(), reentry ?? []].flat());
  return { position: saved.position, reentry };
}

function saveIteration({ loop, iteration, changes, skipped }: Iteration): SavedIteration {
  return { loop, iteration, changes, skipped };
}

/** Later rows must fit those that each Loop End has kept. In a first iteration, its document is from the entry before. */
function recallColumns(
  { assembly, documents, entry: own }: LaneState,
  states: readonly StampedState[],
): void {
  const begun = new Set<Entry>();
  for (const state of states) {
    for (let each = iterationIn(state); each.entry !== own; each = each.entry.outer!)
      if (each.iteration > 0) begun.add(each.entry);
  }
  for (const { loop, columns } of begun) {
    const uri = outputUris(lookUp(assembly.graph.ends, loop)).result;
    if (documents.exists(uri)) for (const batch of documents.read(uri)) columns.add(batch);
  }
}
