// A parked iteration as text, for a store: its documents, inner loops and counts.
import type { StampedState } from "../../actors/messages.ts";
import type { Schedule } from "../../actors/schedule.ts";
import { type Checkpoint, type Place, placesOf } from "../../actors/store.ts";
import { restoreVariables, saveForShow, saveVariables } from "../snippets/javascript/saved-variables.ts";
import { saveNamespace } from "../snippets/save-namespace.ts";
import { tableOf } from "../tables/table-of.ts";
import { lookUp } from "../workflow/graph.ts";
import { outputUris } from "../workflow/plan/uris.ts";
import type { Assembly } from "../run/assembly.ts";
import { type Entry, Iteration, iterationIn } from "../run/loops/iteration.ts";
import { runErrorFrom } from "../run/run-error.ts";
import type { Relayed } from "../run/streams.ts";
import type { Counts, Tally } from "../run/tally.ts";
import type { Aheads } from "./aheads.ts";
import type { LaneDocuments } from "./lane-documents.ts";
import {
  pack,
  type Packed,
  type PackedStreamed,
  packStreamed,
  unpack,
  unpackStreamed,
} from "./packed-result.ts";

/** All that an iteration needs to go on in other actors. */
export interface LaneState {
  /** Into the loop that it is an iteration of. */
  readonly entry: Entry;
  readonly documents: LaneDocuments;
  /** Of its own concurrent loops. */
  readonly ahead: Aheads;
  readonly tally: Tally;
  readonly streamed: Relayed[];
  readonly checkpoint: Checkpoint;
}

type SavedIteration = Pick<Iteration, "loop" | "iteration" | "changes" | "skipped">;
type SavedState = Omit<StampedState, "content"> & { readonly content: SavedIteration };

type SavedPlace = { readonly position: number; readonly reentry: SavedState | undefined };

type SavedLane = SavedPlace & {
  readonly aside?: readonly SavedPlace[] | undefined;
  readonly done?: Checkpoint["done"];
  readonly results: Map<string, Packed>;
  readonly states: Map<string, SavedState[]>;
  /** The inner loops that are under way, outermost first. */
  readonly entries: { readonly loop: string; readonly outer: SavedIteration; readonly variables: string }[];
  /** The last variables of the other inner loops. */
  readonly ended: Map<string, string>;
  readonly counts: Counts;
  readonly ahead: readonly string[];
  readonly streamed?: readonly PackedStreamed[];
};

export async function saveLane(
  lane: LaneState,
  schedule: Schedule,
  secrets: readonly string[],
): Promise<string> {
  const { documents, ahead, checkpoint } = lane;
  const { runs, iterations, failures, namespaces } = lane.tally;
  const loops = [
    ...new Set(placesOf(checkpoint).flatMap(({ position }) => schedule.regions[position]?.loops ?? [])),
  ];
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

  const savePlace = ({ position, reentry }: Place): SavedPlace => ({
    position,
    reentry: reentry && saveState(reentry)[0],
  });
  const saved: SavedLane = {
    ...savePlace(checkpoint),
    aside: checkpoint.aside?.map(savePlace),
    done: checkpoint.done,
    results: new Map(),
    states: new Map(),
    entries: [],
    ended: new Map(),
    counts: { runs, iterations, failures },
    ahead: ahead.records(),
    streamed: lane.streamed.map(packStreamed),
  };
  for (const { output, backups = [] } of schedule.regions.flatMap(({ workers }) => workers)) {
    for (const uri of [output?.result, output?.failures, ...backups.map(({ backup }) => backup)]) {
      if (uri !== undefined && documents.exists(uri)) saved.results.set(uri, pack(documents.read(uri)));
    }
    if (output && documents.exists(output.state))
      saved.states.set(output.state, documents.readState(output.state).flatMap(saveState));
  }
  for (const { loop, outer, namespace } of loops.flatMap((each) => live.get(each) ?? [])) {
    const variables = await saveNamespace(namespace, loop, secrets).catch((cause: unknown) => {
      throw runErrorFrom({ cause, operator: loop, state: outer });
    });
    saved.entries.push({ loop, outer: saveIteration(outer!), variables });
  }
  for (const [loop, namespace] of namespaces) {
    if (!live.has(loop)) saved.ended.set(loop, saveForShow(await namespace.read()));
  }
  return saveVariables(saved);
}

/** Into a lane that has not started. */
export async function restoreLane(
  text: string,
  assembly: Assembly,
  lane: Pick<LaneState, "entry" | "documents" | "ahead" | "streamed">,
): Promise<Checkpoint> {
  const { documents, ahead } = lane;
  const { graph, loops, tally } = assembly;
  const saved = restoreVariables(text) as SavedLane;
  const entries = new Map([[lane.entry.loop, lane.entry]]);
  const iterationOf = ({ loop, iteration, changes, skipped }: SavedIteration): Iteration =>
    new Iteration(lookUp(entries, loop), iteration, changes, skipped);
  const stateOf = (state: SavedState): StampedState => ({ ...state, content: iterationOf(state.content) });

  tally.add(saved.counts);
  ahead.restore(saved.ahead);
  for (const each of saved.streamed ?? []) lane.streamed.push(unpackStreamed(each));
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
  const placeOf = ({ position, reentry }: SavedPlace): Place => ({
    position,
    reentry: reentry && stateOf(reentry),
  });
  const checkpoint = { ...placeOf(saved), aside: saved.aside?.map(placeOf), done: saved.done };
  const reentries = placesOf(checkpoint).flatMap(({ reentry }) => reentry ?? []);
  recallLoops(assembly, lane, [...states.values(), reentries].flat());
  return checkpoint;
}

function saveIteration({ loop, iteration, changes, skipped }: Iteration): SavedIteration {
  return { loop, iteration, changes, skipped };
}

/** Tells each inner loop which iteration it is in, and which columns its later rows must fit. */
function recallLoops(
  { graph, loops }: Assembly,
  { documents, entry: own }: Pick<LaneState, "documents" | "entry">,
  states: readonly StampedState[],
): void {
  for (const state of states) {
    for (let each = iterationIn(state); each.entry !== own; each = each.entry.outer!) {
      const loop = lookUp(loops, each.loop);
      if (each.iteration > (loop.current?.iteration ?? -1)) loop.current = each;
    }
  }
  for (const [loop, { current }] of loops) {
    const uri = outputUris(lookUp(graph.ends, loop)).result;
    // In a first iteration, Loop End's document is from the entry before.
    if (current?.iteration && documents.exists(uri)) current.entry.columns.addAll(documents.read(uri));
  }
}
