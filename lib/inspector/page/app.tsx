import type { VNode } from "preact";
import { useEffect, useMemo, useState } from "preact/hooks";
import type { Command, Filter, Listing, Place } from "../protocol.ts";
import { isOver } from "../trace/is-over.ts";
import { Graph } from "./graph/graph.tsx";
import { Outline } from "./graph/outline.tsx";
import { Header } from "./header.tsx";
import { Notices } from "./notices.tsx";
import { loopsShown, Panel } from "./panel/panel.tsx";
import { post } from "./post.ts";
import { Roster } from "./roster.ts";
import type { Selection } from "./selection.ts";
import { Splitter } from "./splitter.tsx";
import { everything } from "./timeline/filters.tsx";
import { Timeline } from "./timeline/timeline.tsx";
import { useKept } from "./use-kept.ts";
import { useKeys } from "./use-keys.ts";
import { useView } from "./use-view.ts";

/** A workflow with more operators opens with its outline. */
const FEW_OPERATORS = 12;

export function App(): VNode {
  const [selection, setSelection] = useKept<Selection | undefined>("selection", undefined);
  const [filter, setFilter] = useKept("filter", everything);
  const [at, goTo] = useKept<number | undefined>("at", undefined);
  const [folded, setFolded] = useKept<readonly string[]>("folded", []);
  const [outlined, setOutlined] = useKept<boolean | undefined>("outlined", undefined);
  const [finds, setFinds] = useState(0);
  const [refusal, setRefusal] = useState<string>();
  const [listings, setListings] = useKept<readonly Listing[]>("listings", []);
  const [loops, setLoops] = useState<Listing[]>([]);
  const { seen, problem } = useView({ filter, at, loops });
  const connected = problem === undefined;
  const roster = useMemo(() => seen && new Roster(seen.outline), [seen?.outline]);

  useEffect(
    () => setLoops(roster ? loopsShown(roster, selection, listings) : []),
    [roster, selection, listings],
  );
  useKeys({
    Escape: () => select(undefined),
    "/": () => (setOutlined(true), setFinds(finds + 1)),
    f: selection?.kind === "loop" ? () => toggleFold(selection.id) : undefined,
    g: () => focusOn(".graph"),
    d: () => focusOn("aside"),
    t: () => focusOn(".timeline"),
  });

  if (!seen || !roster) return <p class="empty">{problem ?? "Loading…"}</p>;
  const { view } = seen;
  const isOutlined = outlined ?? roster.operators.size > FEW_OPERATORS;

  function select(next: Selection | undefined): void {
    const isInGraph = next?.kind === "operator" || next?.kind === "port" || next?.kind === "loop";
    const around = isInGraph
      ? roster?.nestOf(next.id).slice(0, next.kind === "loop" ? -1 : undefined)
      : undefined;
    if (around?.some((loop) => folded.includes(loop)))
      setFolded(folded.filter((loop) => !around.includes(loop)));
    setSelection(next);
  }

  function toggleFold(loop: string): void {
    setFolded(folded.includes(loop) ? folded.filter((each) => each !== loop) : [...folded, loop]);
    setSelection({ kind: "loop", id: loop });
  }

  function refilter(next: Filter): void {
    // Another iteration is shown from its end. Other kinds of message leave the place as it is.
    if (next.loop !== filter.loop || next.path.join() !== filter.path.join()) goTo(undefined);
    setFilter(next);
  }

  function show(message: number | undefined): void {
    setFilter({ ...everything, kinds: message === undefined ? filter.kinds : everything.kinds });
    goTo(message);
  }

  function showIteration(place: Place | undefined): void {
    setFilter({ ...everything, loop: place?.loop, path: place?.path ?? [] });
    goTo(undefined);
  }

  function list(listing: Listing): void {
    setListings([...listings.filter(({ loop }) => loop !== listing.loop), listing]);
  }

  function steer(command: Command): void {
    if (command.type === "step" || command.type === "resume" || command.type === "cancel") show(undefined);
    setRefusal(undefined);
    // A server that has gone is noticed by the next view.
    post("command", command).catch((error: Error) => error instanceof TypeError || setRefusal(error.message));
  }

  function showFailure(): void {
    const { message, operator, actor } = view.failure ?? {};
    show(message);
    if (operator !== undefined) select({ kind: "operator", id: operator, actor });
  }

  const stepped = selection?.kind === "loop" && roster.canStep(selection.id) ? selection.id : undefined;
  const isLive = view.source === "live" && connected && !isOver(view.status);
  const scene = { roster, moment: view.moment, focus: view.focus, selection, select, folded, toggleFold };
  return (
    <>
      <button class="skip" onClick={() => focusOn("aside")}>
        Skip to the details <kbd>D</kbd>
      </button>
      <Header {...{ roster, view, connected, steer }} loop={stepped} />
      <Notices
        {...{ view, problem, refusal, showFailure, showIteration }}
        showOperator={(id) => (show(undefined), select({ kind: "operator", id }))}
        showQuestions={() => select(undefined)}
      />
      <main>
        <div class="stage">
          <div class="workflow">
            {isOutlined && <Outline {...scene} finds={finds} />}
            <Graph
              {...scene}
              breakpoints={view.breakpoints}
              past={view.at < view.messages ? view.at : undefined}
              isOutlined={isOutlined}
              toggleOutline={() => setOutlined(!isOutlined)}
            />
          </div>
          <Splitter />
          <Timeline
            {...{ roster, view, filter, at, goTo, select, steer }}
            setFilter={refilter}
            toLatest={() => show(undefined)}
          />
        </div>
        <Panel {...{ roster, view, selection, select, showIteration, isLive, listings, list }} />
      </main>
    </>
  );
}

function focusOn(selector: string): void {
  document.querySelector<HTMLElement>(selector)?.focus();
}
