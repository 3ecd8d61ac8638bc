import type { VNode } from "preact";
import type { TracedActor } from "../../trace/records.ts";
import type { View } from "../../protocol.ts";
import type { Roster } from "../roster.ts";
import { Icon } from "../icon.tsx";
import type { Select, Selection } from "../selection.ts";
import { counted } from "../wording.ts";
import { Actors } from "./actors.tsx";
import { Definition } from "./definition.tsx";
import { LoopCard } from "./loop-card.tsx";
import { PortRows } from "./port-rows.tsx";

const MOST_LOOPS = 6;

interface Props {
  readonly roster: Roster;
  readonly view: View;
  readonly selection: Selection | undefined;
  readonly select: Select;
  readonly show: (message: number) => void;
}

export function loopsShown({ workflow }: Roster, selection: Selection | undefined): string[] {
  if (selection) return selection.kind === "loop" ? [selection.id] : [];
  return workflow.loops.slice(0, MOST_LOOPS).map(({ start }) => start);
}

export function Panel(props: Props): VNode {
  const { roster, selection, select } = props;
  const { operators, regions, loops } = roster.workflow;
  const kind = selection?.kind === "operator" ? roster.operators.get(selection.id)?.type : selection?.kind;
  const sizes = [
    counted(operators.length, "operator"),
    counted(regions.length, "region"),
    counted(loops.length, "loop"),
  ];
  return (
    <aside aria-label="Details">
      <div class="panel-head">
        <h2>{selection ? titleOf(selection) : "Overview"}</h2>
        <span class="quiet">
          {selection ? kind !== "region" && kind !== "controller" && kind : sizes.join(" · ")}
        </span>
        <span class="spacer" />
        {selection && (
          <button
            class="plain"
            aria-label="Back to the overview"
            title="Escape"
            onClick={() => select(undefined)}
          >
            <Icon name="close" />
          </button>
        )}
      </div>
      <div class="panel-body" key={`${selection?.kind}:${selection?.id}`}>
        {loopsShown(roster, selection).map((loop) => (
          <LoopCard key={loop} loop={loop} {...props} />
        ))}
        <Details {...props} />
      </div>
    </aside>
  );
}

function titleOf({ kind, id }: Selection): string {
  if (kind === "controller") return kind;
  return kind === "region" ? `region ${id}` : id;
}

function Details({ roster, view: { moment, failure }, selection, select }: Props): VNode {
  const { links, loops } = roster.workflow;
  const { kind, id, actor } = selection ?? { kind: "controller", id: "" };
  const definitionOf = (...ids: (string | undefined)[]): VNode => (
    <Definition operators={ids.flatMap((each) => roster.operators.get(each ?? "") ?? [])} failure={failure} />
  );
  const rowsOf = (operator: string, title: string): VNode => (
    <PortRows key={title} {...{ roster, moment, operator, title }} />
  );
  const chartOf = (actors: readonly TracedActor[]): VNode => (
    <Actors
      {...{ roster, moment, actors }}
      chosen={actor}
      choose={(chosen) => select({ kind, id, actor: chosen })}
    />
  );
  const inputsOf = (operator: string | undefined): VNode[] =>
    [...new Set(links.filter(({ to }) => to === operator).map(({ from }) => from))].map((from) =>
      rowsOf(from, `Input from ${from}`),
    );

  if (!selection && loops.length > 0) {
    const more =
      loops.length > MOST_LOOPS ? `There are ${counted(loops.length - MOST_LOOPS, "more loop")}. ` : "";
    return (
      <p class="quiet card">{more}Select an operator, region, loop or port in the graph to see more of it.</p>
    );
  }
  switch (kind) {
    case "controller":
      return chartOf(roster.actors.filter((each) => each.kind === "controller"));
    case "region":
      return chartOf(roster.coordinatorsOf(id));
    case "port":
      return rowsOf(id, "Output");
    case "loop":
      return (
        <>
          {definitionOf(id, roster.loops.get(id)?.end)}
          {rowsOf(id, "What the body gets")}
          {inputsOf(roster.loops.get(id)?.end)}
        </>
      );
    case "operator":
      return (
        <>
          {definitionOf(id)}
          {rowsOf(id, "Output")}
          {chartOf(roster.workersOf(id))}
          {inputsOf(id)}
        </>
      );
  }
}
