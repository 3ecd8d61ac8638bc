import type { VNode } from "preact";
import { useEffect, useMemo, useState } from "preact/hooks";
import type { Command, Filter } from "../protocol.ts";
import { Roster } from "./roster.ts";
import { Graph } from "./graph/graph.tsx";
import { Header } from "./header.tsx";
import { Notices } from "./notices.tsx";
import { loopsShown, Panel } from "./panel/panel.tsx";
import { post } from "./post.ts";
import type { Selection } from "./selection.ts";
import { Splitter } from "./splitter.tsx";
import { everything } from "./timeline/filters.tsx";
import { Timeline } from "./timeline/timeline.tsx";
import { useKeys } from "./use-keys.ts";
import { useView } from "./use-view.ts";

export function App(): VNode {
  const [selection, select] = useState<Selection>();
  const [filter, setFilter] = useState(everything);
  const [at, goTo] = useState<number>();
  const [plots, setPlots] = useState<string[]>([]);
  const { seen, connected } = useView({ filter, at, plots });
  const roster = useMemo(() => seen && new Roster(seen.outline), [seen?.outline]);

  useEffect(() => setPlots(roster ? loopsShown(roster, selection) : []), [roster, selection]);
  useEffect(() => {
    if (seen) document.title = `${seen.view.title} · dalsegno`;
  }, [seen?.view.title]);
  useKeys({ Escape: () => select(undefined) });

  if (!seen || !roster)
    return <p class="empty">{connected ? "Loading…" : "The inspector's server does not answer."}</p>;
  const { view } = seen;

  function refilter(next: Filter): void {
    // Another iteration is shown from its end. Other kinds of message leave the place as it is.
    if (next.loop !== filter.loop || next.path.join() !== filter.path.join()) goTo(undefined);
    setFilter(next);
  }

  function show(message: number | undefined): void {
    setFilter({ ...everything, kinds: message === undefined ? filter.kinds : everything.kinds });
    goTo(message);
  }

  function steer(command: Command): void {
    if (command.type !== "runTo" && command.type !== "pause") show(undefined);
    // A server that has gone is noticed by the next view.
    post("command", command).catch(() => {});
  }

  function showFailure(): void {
    const { message, operator } = view.failure ?? {};
    show(message);
    if (operator !== undefined) select({ kind: "operator", id: operator });
  }

  const stepped = selection?.kind === "loop" && roster.canStep(selection.id) ? selection.id : undefined;
  return (
    <>
      <Header view={view} mode={roster.workflow.mode} connected={connected} loop={stepped} steer={steer} />
      <Notices view={view} connected={connected} showFailure={showFailure} />
      <main>
        <div class="stage">
          <Graph
            roster={roster}
            past={view.at < view.messages ? view.at : undefined}
            moment={view.moment}
            selection={selection}
            select={select}
          />
          <Splitter />
          <Timeline
            {...{ roster, view, filter, at, goTo, select, steer }}
            setFilter={refilter}
            toLatest={() => show(undefined)}
          />
        </div>
        <Panel roster={roster} view={view} selection={selection} select={select} show={show} />
      </main>
    </>
  );
}
