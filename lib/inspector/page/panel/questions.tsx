import type { VNode } from "preact";
import { counted, formatPath } from "../wording.ts";
import type { CardProps } from "./card-props.ts";
import { CommandForm } from "./command-form.tsx";
import { RowsTable } from "./rows-table.tsx";

/** The questions that have no answer, of one operator or of all, each with a form while the run is live. */
export function Questions({ view, isLive, operator }: CardProps & { readonly operator?: string }): VNode {
  const questions = view.questions.filter((each) => operator === undefined || each.operator === operator);
  return (
    <>
      {questions.map(({ id, operator: asker, path, total, preview, columns }) => (
        <section key={id} class="card question" aria-label={`Question of ${asker}`}>
          <h3>
            {asker} asks
            <span class="quiet">
              {[
                path.length > 0 && `iteration ${formatPath(path)}`,
                `${total > preview.rows.length ? `first ${preview.rows.length} of ` : ""}${counted(total, "row")}`,
              ]
                .filter(Boolean)
                .join(" · ")}
            </span>
          </h3>
          <RowsTable {...preview} />
          {preview.moreColumns > 0 && (
            <p class="quiet caption">{counted(preview.moreColumns, "more column")} not shown</p>
          )}
          {isLive ? (
            <CommandForm
              label="Answer"
              command={(values) => ({
                type: "answer",
                id,
                fields: columns.map(({ name }, at) => [name, values[at] ?? ""]),
              })}
            >
              {columns.map(({ name, type }) => (
                <label key={name} class="whole">
                  <code>{name}</code>
                  {type === "boolean" ? (
                    <select required>
                      <option />
                      <option>true</option>
                      <option>false</option>
                    </select>
                  ) : (
                    <input type="text" placeholder={type} />
                  )}
                </label>
              ))}
              <button>Answer</button>
            </CommandForm>
          ) : (
            <p class="quiet caption">
              Its id is <code>{id}</code>.
            </p>
          )}
        </section>
      ))}
    </>
  );
}
