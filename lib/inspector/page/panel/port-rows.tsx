import type { VNode } from "preact";
import type { Port, View } from "../../protocol.ts";
import type { Roster } from "../roster.ts";
import { counted, formatPath, sentence } from "../wording.ts";
import { RowsTable } from "./rows-table.tsx";

interface Props {
  readonly roster: Roster;
  readonly view: View;
  readonly operator: string;
  readonly title: string;
}

/** The first rows of an operator's output. */
export function PortRows({ roster, view, operator, title }: Props): VNode {
  const port = view.focus.ports.find((each) => each.operator === operator);
  return (
    <section class="card" aria-label={title}>
      <h3>{title}</h3>
      {port ? <Rows {...port} /> : <p class="quiet">{whyNoRows(roster, view, operator)}</p>}
    </section>
  );
}

function whyNoRows(roster: Roster, { moment, focus: { chosen } }: View, operator: string): string {
  const { ran, states, failed } = moment;
  const workers = roster.workersOf(operator);
  if (chosen && roster.nestOf(operator)[0] === roster.nestOf(chosen.loop)[0]) {
    if (chosen.dropped) return `The rows of iteration ${formatPath(chosen.path)} were dropped.`;
    if (workers.length > 0) return `It has given no rows in iteration ${formatPath(chosen.path)}.`;
  }
  if (workers.length === 0) return "It runs in lanes that have not started, or are on other threads.";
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

function Rows({ total, path, preview, partial }: Port): VNode {
  const { rows = [], moreColumns = 0 } = preview ?? {};
  const count = `${rows.length < total ? `First ${rows.length} of ` : ""}${counted(total, "row")}`;
  const facts = [
    path && `Iteration ${formatPath(path)}`,
    partial ? `${count} since the resume. Those from before it are not shown` : count,
    moreColumns > 0 && `${counted(moreColumns, "more column")} not shown`,
  ];
  return (
    <>
      {preview && <RowsTable {...preview} />}
      <p class="caption quiet">{sentence(facts)}</p>
    </>
  );
}
