import { useRef } from "preact/hooks";
import type { Outline, Query, View } from "../protocol.ts";
import { post } from "./post.ts";
import { type Polled, usePolling } from "./use-polling.ts";

/** Between two views of a run in motion. */
const REST_MS = 120;

export interface Seen {
  readonly view: View;
  readonly outline: Outline;
}

/** The latest answer to a question. It asks again whenever the run has moved on and the page has kept up. */
export function useView(question: Pick<Query, "filter" | "at" | "loops">): Polled<Seen | undefined> {
  const latest = useRef<Seen | undefined>(undefined);
  let after: number | undefined;
  return usePolling(question, REST_MS, async (signal) => {
    const known = latest.current;
    const from = question.at === undefined ? undefined : known?.view.steps[0]?.message.number;
    const query = { ...question, from, after, actors: known?.outline.actors.length ?? 0 };
    const view = (await (await post("view", query, signal)).json()) as View;
    signal.throwIfAborted();
    // The workflow stays the same object when lanes add actors, so that it is laid out only once.
    const workflow = known?.outline.workflow ?? view.outline?.workflow;
    const outline = view.outline && workflow ? { ...view.outline, workflow } : known?.outline;
    after = view.revision;
    return (latest.current = outline && { view, outline });
  });
}
