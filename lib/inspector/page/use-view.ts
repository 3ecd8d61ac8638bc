import { useEffect, useRef, useState } from "preact/hooks";
import type { Outline, Query, View } from "../protocol.ts";
import { post } from "./post.ts";

/** Between two views of a run in motion, and between two attempts to reach the server. */
const rest = { whileRunning: 120, afterFailure: 1000 };

export type Question = Pick<Query, "filter" | "at" | "plots">;

export interface Seen {
  readonly view: View;
  readonly outline: Outline;
}

/** The latest answer to a question. It asks again whenever the run has moved on and the page has kept up. */
export function useView(question: Question): { seen: Seen | undefined; connected: boolean } {
  const [seen, setSeen] = useState<Seen>();
  const [connected, setConnected] = useState(true);
  const latest = useRef<Seen | undefined>(undefined);

  useEffect(() => {
    const stop = new AbortController();
    let after: number | undefined;

    async function ask(): Promise<void> {
      const known = latest.current;
      const from = question.at === undefined ? undefined : known?.view.steps[0]?.message.number;
      const query = { ...question, from, after, actors: known?.outline.actors.length ?? 0 };
      const view = (await (await post("view", query, stop.signal)).json()) as View;
      if (stop.signal.aborted) return;
      // The workflow stays the same object when lanes add actors, so that it is laid out only once.
      const workflow = known?.outline.workflow ?? view.outline?.workflow;
      const outline = view.outline && workflow ? { ...view.outline, workflow } : known?.outline;
      after = view.revision;
      latest.current = outline && { view, outline };
      setSeen(latest.current);
    }

    async function keepAsking(): Promise<void> {
      while (!stop.signal.aborted) {
        const answered = await ask().then(
          () => true,
          () => stop.signal.aborted,
        );
        setConnected(answered);
        await new Promise((resolve) => setTimeout(resolve, answered ? rest.whileRunning : rest.afterFailure));
      }
    }

    void keepAsking();
    return () => stop.abort();
  }, [JSON.stringify(question)]);

  return { seen, connected };
}
