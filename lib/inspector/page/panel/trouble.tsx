import type { VNode } from "preact";
import type { Moment } from "../../summary/moment.ts";
import type { Path } from "../../trace/records.ts";
import { laneName, type Roster } from "../roster.ts";
import { formatCount, formatDuration, formatPath } from "../wording.ts";
import { RowsTable } from "./rows-table.tsx";

interface Props {
  readonly roster: Roster;
  readonly moment: Moment;
  readonly operator: string;
  /** Only what failed within this iteration. */
  readonly within?: Path;
}

/** How an operator's latest attempt failed, in each lane, with the row that it failed on. */
export function Trouble({ roster, moment, operator, within = [] }: Props): VNode {
  const cards = roster.workersOf(operator).map(({ id, lane }) => {
    const [threw, wait] = [moment.threw[id], moment.waits[id]];
    if (!threw || within.some((iteration, depth) => iteration !== threw.path?.[depth])) return undefined;
    const { path, reason, row } = threw;
    const facts = [
      path && `Iteration ${formatPath(path)}`,
      lane && laneName(lane),
      row &&
        (row.index === undefined
          ? "on this row"
          : `on row ${formatCount(row.index)} of its input, counting from 0`),
      wait?.reason === "retry" &&
        `attempt ${wait.attempt} failed; the next is due after ${formatDuration(wait.delay ?? 0)}`,
    ];
    return (
      <section key={id} class="trouble tone-failed" aria-label={`Failure of ${operator}`}>
        <strong>{reason}</strong>
        {row && <RowsTable {...row.preview} />}
        <p class="caption">{facts.filter(Boolean).join(" · ")}</p>
      </section>
    );
  });
  return <>{cards}</>;
}
