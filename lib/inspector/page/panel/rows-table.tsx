import type { VNode } from "preact";
import type { Preview } from "../../trace/records.ts";

/** It takes the focus, so that the arrow keys scroll it. */
export function RowsTable({ columns, rows }: Preview): VNode | null {
  if (columns.length === 0) return null;
  return (
    <div class="rows" tabindex={0}>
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
  );
}
