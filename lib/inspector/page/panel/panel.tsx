import type { VNode } from "preact";
import type { Listing } from "../../protocol.ts";
import type { TracedActor } from "../../trace/records.ts";
import type { Roster } from "../roster.ts";
import { Icon } from "../icon.tsx";
import type { Selection } from "../selection.ts";
import { callFacts, counted, formatDuration, sentence } from "../wording.ts";
import { Actors } from "./actors.tsx";
import { BreakpointList, BreakpointSwitch, ConditionForm } from "./breakpoints.tsx";
import type { CardProps } from "./card-props.ts";
import { Definition } from "./definition.tsx";
import { LoopCard } from "./loop-card.tsx";
import { PortRows } from "./port-rows.tsx";
import { Questions } from "./questions.tsx";
import { TimeCard } from "./time-card.tsx";
import { Trouble } from "./trouble.tsx";

const MOST_LOOPS = 6;

interface Props extends CardProps {
  readonly selection: Selection | undefined;
}

/** The loops whose summaries the panel needs. */
export function loopsShown(
  { workflow }: Roster,
  selection: Selection | undefined,
  listings: readonly Listing[],
): Listing[] {
  const all = workflow.loops.map(({ start }) => start);
  if (selection?.kind === "time") return all.map((loop) => ({ loop, by: "ms" }));
  const shown = selection
    ? all.filter((loop) => selection.kind === "loop" && loop === selection.id)
    : all.slice(0, MOST_LOOPS);
  return shown.map((loop) => listings.find((each) => each.loop === loop) ?? { loop });
}

export function Panel(props: Props): VNode {
  const { roster, selection, select, isLive } = props;
  const kind = selection?.kind;
  return (
    <aside aria-label="Details" tabindex={-1}>
      <div class="tabs">
        <button aria-pressed={!selection} onClick={() => select(undefined)}>
          Overview
        </button>
        <button aria-pressed={kind === "time"} onClick={() => select({ kind: "time", id: "" })}>
          Time
        </button>
        {isLive && (
          <button
            aria-pressed={kind === "breakpoints"}
            onClick={() => select({ kind: "breakpoints", id: "" })}
          >
            Breakpoints
          </button>
        )}
      </div>
      {selection && selection.kind !== "time" && selection.kind !== "breakpoints" && (
        <div class="panel-head">
          <h2>{titleOf(selection)}</h2>
          <span class="quiet">
            {selection.kind === "operator"
              ? roster.operators.get(selection.id)?.type
              : (kind === "loop" || kind === "port") && kind}
          </span>
          <span class="spacer" />
          <button
            class="plain"
            aria-label="Back to the overview"
            title="Escape"
            onClick={() => select(undefined)}
          >
            <Icon name="close" />
          </button>
        </div>
      )}
      <div class="panel-body" key={`${selection?.kind}:${selection?.id}`}>
        {selection ? <Details {...props} selection={selection} /> : <Overview {...props} />}
      </div>
    </aside>
  );
}

function titleOf({ kind, id }: Selection): string {
  if (kind === "controller") return kind;
  return kind === "region" ? `region ${id}` : id;
}

function Overview(props: CardProps): VNode {
  const { operators, regions, loops } = props.roster.workflow;
  return (
    <>
      <Questions questions={props.view.questions} isLive={props.isLive} />
      {loopsShown(props.roster, undefined, []).map(({ loop }) => (
        <LoopCard key={loop} loop={loop} {...props} />
      ))}
      {loops.length === 0 && <TimeCard {...props} />}
      <p class="quiet card">
        {counted(operators.length, "operator")}, {counted(regions.length, "region")} and{" "}
        {counted(loops.length, "loop")}.
        {loops.length > MOST_LOOPS && ` The first ${MOST_LOOPS} loops are shown here.`} Select one in the
        graph to see more of it.
      </p>
    </>
  );
}

function Details(props: CardProps & { readonly selection: Selection }): VNode {
  const { roster, view, selection, select, isLive } = props;
  const { moment, focus, failure } = view;
  const { links } = roster.workflow;
  const { kind, id, actor } = selection;
  const definitionOf = (...ids: (string | undefined)[]): VNode => (
    <Definition operators={ids.flatMap((each) => roster.operators.get(each ?? "") ?? [])} failure={failure} />
  );
  const rowsOf = (operator: string, title: string): VNode => (
    <PortRows key={title} {...{ roster, view, operator, title }} />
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

  switch (kind) {
    case "time":
      return <TimeCard {...props} />;
    case "breakpoints":
      return (
        <section class="card" aria-label="Breakpoints">
          <BreakpointSwitch {...props} breakpoint={{ onFailure: true }} label="Pause on a failure" />
          <BreakpointList {...props} />
          <p class="quiet caption">
            Select an operator to pause before it, or a loop to pause on its variables.
          </p>
        </section>
      );
    case "controller":
      return chartOf(roster.actors.filter((each) => each.kind === "controller"));
    case "region":
      return chartOf(roster.coordinatorsOf(id));
    case "port":
      return rowsOf(id, "Output");
    case "loop":
      return (
        <>
          <LoopCard loop={id} {...props} />
          {isLive && (
            <section class="card" aria-label="Breakpoints">
              <BreakpointList {...props} loop={id} />
              <ConditionForm {...props} loop={id} />
            </section>
          )}
          {definitionOf(id, roster.loops.get(id)?.end)}
          {rowsOf(id, "What the body gets")}
          {inputsOf(roster.loops.get(id)?.end)}
        </>
      );
    case "operator": {
      const { ms = 0, retries = 0, ...calls } = view.work.find(({ operator }) => operator === id) ?? {};
      return (
        <>
          {focus.threw.map((threw) => threw.operator === id && <Trouble key={threw.actor} threw={threw} />)}
          <Questions questions={view.questions.filter(({ operator }) => operator === id)} isLive={isLive} />
          {(isLive || ms > 0) && (
            <section class="card work" aria-label="Work">
              {isLive && (
                <BreakpointSwitch {...props} breakpoint={{ before: id }} label="Pause before it runs" />
              )}
              <p class="quiet">
                {sentence([
                  ms > 0 && `${formatDuration(ms)} in all`,
                  retries > 0 && `retried ${counted(retries, "time")}`,
                  ...callFacts(calls),
                ])}
              </p>
            </section>
          )}
          {definitionOf(id)}
          {inputsOf(id)}
          {rowsOf(id, "Output")}
          {chartOf(roster.workersOf(id))}
        </>
      );
    }
  }
}
