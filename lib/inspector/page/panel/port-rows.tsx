import type { VNode } from "preact";
import type { Moment } from "../../history/moment.ts";
import { type Roster, laneName } from "../roster.ts";
import { type Port, portsOf } from "../ports-of.ts";
import { counted, formatPath } from "../wording.ts";

interface Props {
  readonly roster: Roster;
  readonly moment: Moment;
  readonly operator: string;
  readonly title: string;
}

/** The first rows of an operator's output. */
export function PortRows({ roster, moment, operator, title }: Props): VNode {
  const ports = portsOf(roster, moment, operator);
  return (
    <section class="card" aria-label={title}>
      <h3>{title}</h3>
      {ports.length === 0 && <p class="quiet">No rows seen yet.</p>}
      {ports.map((port) => (
        <Rows key={port.actor.id} {...port} />
      ))}
    </section>
  );
}

function Rows({ actor, total, path, preview }: Port): VNode {
  const { columns = [], rows = [], moreColumns = 0 } = preview ?? {};
  const facts = [
    path && `Iteration ${formatPath(path)}`,
    actor.lane && laneName(actor.lane),
    `${rows.length < total ? `First ${rows.length} of ` : ""}${counted(total, "row")}`,
    moreColumns > 0 && `${counted(moreColumns, "more column")} not shown`,
  ];
  return (
    <>
      {columns.length > 0 && (
        <div class="rows">
          <table>
            <thead>
              <tr>
                {columns.map(({ name, type }) => (
                  <th key={name}>
                    {name}
                    <small>{type}</small>
                  </th>
                ))}
              </tr>
            </thead>
            <tbody>
              {rows.map((row, at) => (
                <tr key={at}>
                  {row.map((cell, column) => (
                    <td key={column}>{cell ?? <i class="quiet">null</i>}</td>
                  ))}
                </tr>
              ))}
            </tbody>
          </table>
        </div>
      )}
      <p class="quiet caption">{facts.filter(Boolean).join(" · ")}</p>
    </>
  );
}
