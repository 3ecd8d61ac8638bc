// Describes the loops at a checkpoint: which are under way, their states, and the variables of all that were entered.
import type { StampedState } from "../../../actors/messages.ts";
import { type Checkpoint, type Place, placesOf } from "../../../actors/store.ts";
import { saveForShow } from "../../snippets/javascript/saved-variables.ts";
import { Iteration, iterationIn } from "../../run/loops/iteration.ts";
import { loopStateUri, outputUris } from "../../workflow/plan/uris.ts";
import { FailureElsewhere, runErrorFrom } from "../../run/run-error.ts";
import type { Namespace } from "../../snippets/host.ts";
import { saveNamespace } from "../../snippets/save-namespace.ts";
import type { StoredRun } from "../../run/storage/store.ts";
import { lookUp } from "../../workflow/graph.ts";
import type { Progress } from "../commits/commit.ts";
import type { SpillingDocuments } from "./spilling-documents.ts";
import { contentOf, saveIteration } from "./state-content.ts";
import type { StateRow } from "./state-tables.ts";

type States = ReadonlyMap<string, readonly StampedState[]>;

export type SavedPlace = Pick<Progress, "position" | "jumped" | "nest">;

export interface SavedLoops {
  /** The checkpoint's own comes first. */
  readonly places: readonly SavedPlace[];
  /** By document. */
  readonly states: ReadonlyMap<string, readonly StateRow[]>;
  /** What it took to save the variables. */
  readonly size: { readonly pythonLoops: number; readonly characters: number };
}

export class LoopSaver {
  readonly #run: StoredRun;
  readonly #documents: SpillingDocuments;
  /** The variables of entries that change no more. */
  readonly #ended = new WeakMap<object, string>();

  constructor(run: StoredRun, documents: SpillingDocuments) {
    this.#run = run;
    this.#documents = documents;
  }

  async save(checkpoint: Checkpoint): Promise<SavedLoops> {
    const live = this.#documents.states();
    const places = placesOf(checkpoint).map((place) => ({ ...place, nest: this.#nestAt(place, live) }));
    const underWay = places.flatMap(({ nest }) => nest);
    const entries = new Set(underWay.map(({ entry }) => entry));
    const finished = checkpoint.position === this.#run.schedule.regions.length;
    const states = new Map<string, StateRow[]>();
    for (const [uri, rows] of finished ? this.#lastStates() : live) {
      // A document that is reused can still hold states of an entry that has ended. Nothing will read those.
      const current = rows.filter((row) => finished || entries.has(iterationIn(row).entry));
      if (current.length > 0) states.set(uri, current.map(rowOf));
    }
    const size = { pythonLoops: 0, characters: 0 };
    // A concurrent loop commits while its first iteration runs, when it is entered but not yet in the nest.
    const outermost = new Set(places.map(({ position }) => this.#run.schedule.regions[position]?.loops[0]));
    // The loop-back's own state has been read by now, and is in the nest. Its document holds the variables.
    for (const [loop, namespace] of this.#run.tally.namespaces) {
      const state = underWay.find((each) => each.loop === loop);
      let content = this.#ended.get(namespace);
      if (content === undefined) {
        content = await saveVariables(loop, namespace, this.#run.hosts.secrets).catch((cause: unknown) => {
          throw new FailureElsewhere(runErrorFrom({ cause, operator: loop, state }));
        });
        size.characters += content.length;
        if ("language" in namespace && namespace.language === "python") size.pythonLoops += 1;
        // An inner loop that has ended may share an object with a loop around it, which goes on changing it.
        if (!outermost.has(lookUp(this.#run.graph.nests, loop)[0])) this.#ended.set(namespace, content);
      }
      states.set(loopStateUri(loop), [{ content, loop_counter: 0, loop_start_id: loop }]);
    }
    const saved = places.map(({ position, reentry, nest }) => ({
      position,
      jumped: reentry !== undefined,
      nest: nest.map((each) => ({ loop: each.loop, ...saveIteration(each) })),
    }));
    return { places: saved, states, size };
  }

  /** The iteration of each loop that is under way, outermost first. */
  #nestAt(place: Place, live: States): Iteration[] {
    const nest = [];
    for (let each = this.#innermostAt(place, live); each; each = each.entry.outer) nest.unshift(each);
    return nest;
  }

  #innermostAt({ position, reentry }: Place, live: States): Iteration | undefined {
    if (reentry) return iterationIn(reentry);
    const region = this.#run.schedule.regions[position];
    const isEntered = region?.workers.some(({ role }) => role.kind === "loopStart");
    const loop = region?.loops.at(isEntered ? -2 : -1);
    if (loop === undefined) return undefined;
    const namespace = this.#run.tally.namespaces.get(loop);
    const [latest] = [...live.values()]
      .flatMap((rows) => rows.map(iterationIn))
      .filter(({ entry }) => entry.namespace === namespace)
      .toSorted((a, b) => b.iteration - a.iteration);
    if (!latest) throw new Error(`no document holds the state of ${JSON.stringify(loop)}`);
    return new Iteration(latest.entry, latest.iteration, undefined, latest.skipped);
  }

  /** A finished store shows what each Loop Start and Loop End last sent. */
  #lastStates(): States {
    const uris = new Set([...this.#run.graph.ends].flat().map((id) => outputUris(id).state));
    return new Map([...this.#documents.lastStates].filter(([uri]) => uris.has(uri)));
  }
}

function rowOf(state: StampedState): StateRow {
  return { ...state, content: JSON.stringify(saveIteration(iterationIn(state))) };
}

/** A loop that ran in a lane has left only its last values, which no snippet will see again. */
async function saveVariables(
  loop: string,
  namespace: Namespace | Pick<Namespace, "read">,
  secrets: readonly string[],
): Promise<string> {
  return contentOf(
    "save" in namespace
      ? { language: namespace.language, variables: await saveNamespace(namespace, loop, secrets) }
      : { language: "javascript", variables: saveForShow(await namespace.read()) },
  );
}
