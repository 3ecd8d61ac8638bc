import type { VNode } from "preact";
import type { Moment } from "../../summary/moment.ts";
import { type Port, portsOf } from "../ports-of.ts";
import { laneName, type Roster } from "../roster.ts";
import { counted, formatPath } from "../wording.ts";
import { RowsTable } from "./rows-table.tsx";

interface Props {
  readonly roster: Roster;
  readonly moment: Moment;
  readonly operator: string;
  readonly title: string;
}

/** The first rows of an operator's output. Those of a lane that failed come first. */
export function PortRows({ roster, moment, operator, title }: Props): VNode {
  const failedLanes = new Set(Object.keys(moment.threw).map((id) => roster.byId.get(id)?.lane));
  const hasFailed = ({ actor: { lane } }: Port): boolean => lane !== "" && failedLanes.has(lane);
  const ports = portsOf(roster, moment, operator).toSorted(
    (a, b) => Number(hasFailed(b)) - Number(hasFailed(a)),
  );
  return (
    <section class="card" aria-label={title}>
      <h3>{title}</h3>
      {ports.length === 0 && <p class="quiet">{whyNoRows(roster, moment, operator)}</p>}
      {ports.map((port) => (
        <Rows key={port.actor.id} port={port} hasFailed={hasFailed(port)} />
      ))}
    </section>
  );
}

function whyNoRows(roster: Roster, { ran, states, failed }: Moment, operator: string): string {
  const workers = roster.workersOf(operator);
  if (!workers.some(({ id }) => ran[id])) return "It has not run yet.";
  if (workers.some(({ id }) => failed[id])) return "It gave no rows before it failed.";
  if (workers.some(({ id }) => !["completed", "terminated", "uninitialized"].includes(states[id] ?? ""))) {
    return "It has given no rows so far.";
  }
  const { links, loops } = roster.workflow;
  const isGathered =
    loops.some(({ end }) => end === operator) ||
    workers.some(({ id, lane }) => id !== `${lane}worker:${operator}`);
  const isUnseen = isGathered && links.every(({ from }) => from !== operator);
  return isUnseen
    ? "It has run. It gave no rows, or none that anything reads."
    : "It has run, and gave no rows.";
}

function Rows({
  port: { actor, total, path, preview, partial },
  hasFailed,
}: {
  port: Port;
  hasFailed: boolean;
}): VNode {
  const { rows = [], moreColumns = 0 } = preview ?? {};
  const count = `${rows.length < total ? `First ${rows.length} of ` : ""}${counted(total, "row")}`;
  const facts = [
    path && `Iteration ${formatPath(path)}`,
    actor.lane && `${laneName(actor.lane)}${hasFailed ? ", which failed" : ""}`,
    partial ? `${count} since the resume. Those from before it are not shown` : count,
    moreColumns > 0 && `${counted(moreColumns, "more column")} not shown`,
  ];
  return (
    <>
      {preview && <RowsTable {...preview} />}
      <p class={`caption ${hasFailed ? "broken" : "quiet"}`}>{facts.filter(Boolean).join(" · ")}</p>
    </>
  );
}
