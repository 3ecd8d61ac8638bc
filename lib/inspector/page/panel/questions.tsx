import type { VNode } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { JournalView } from "../../journal/protocol.ts";
import { Clock } from "../clock.tsx";
import { counted, formatPath, sentence } from "../wording.ts";
import { CommandForm } from "./command-form.tsx";
import { RowsTable } from "./rows-table.tsx";

type Question = JournalView["questions"][number];

interface Props {
  readonly questions: readonly Question[];
  /** Whether they can be answered. */
  readonly isLive: boolean;
}

/** What has been typed and not sent, by token and field. It outlasts the forms. */
const drafts = new Map<string, string>();
const KEYS = new Map([
  ["y", "true"],
  ["n", "false"],
]);

/** Each with a form. An answer takes the focus to the next, so that many can be given in a row. */
export function Questions({ questions, isLive }: Props): VNode {
  const list = useRef<HTMLDivElement>(null);
  /** Those that are hidden until the server's list has caught up, since one may later be put again. */
  const answered = useRef<string[]>([]);
  const [last, setLast] = useState<{ at: number }>();
  answered.current = answered.current.filter((token) => questions.some((each) => each.token === token));
  const open = questions.filter(({ token }) => !answered.current.includes(token));
  useLayoutEffect(() => {
    if (!last) return;
    const forms = [...(list.current?.querySelectorAll("form") ?? [])];
    const next = (forms[last.at] ?? forms[0])?.querySelector<HTMLElement>("input, select, button");
    (next ?? list.current?.closest<HTMLElement>("[tabindex]"))?.focus();
    next?.closest("section")?.scrollIntoView({ block: "nearest" });
  }, [last]);

  return (
    <div class="questions" ref={list}>
      {open.map((question, at) => (
        <section key={question.token} class="card question" aria-label={`Question of ${question.operator}`}>
          <About {...question} isLive={isLive} />
          {isLive ? (
            <Form {...question} onDone={() => (answered.current.push(question.token), setLast({ at }))} />
          ) : (
            <p class="quiet caption">
              Its id is <code>{question.id}</code>.
            </p>
          )}
        </section>
      ))}
    </div>
  );
}

function About({
  job,
  operator,
  path,
  total,
  preview,
  expiresAt,
  isLive,
}: Question & Pick<Props, "isLive">): VNode {
  return (
    <>
      <h3>
        {operator} asks
        <span class="quiet">
          {sentence([
            job,
            path.length > 0 && `iteration ${formatPath(path)}`,
            total > 1 &&
              `${total > preview.rows.length ? `first ${preview.rows.length} of ` : ""}${counted(total, "row")}`,
          ])}
        </span>
      </h3>
      <RowsTable {...preview} />
      {preview.moreColumns > 0 && (
        <p class="quiet caption">{counted(preview.moreColumns, "more column")} not shown</p>
      )}
      {isLive && expiresAt !== undefined && (
        <p class="caption expires" title={new Date(expiresAt).toLocaleString()}>
          Expires in <Clock until={expiresAt} />
        </p>
      )}
    </>
  );
}

function Form({ token, columns, onDone }: Question & { readonly onDone: () => void }): VNode {
  const keep = (field: HTMLInputElement | HTMLSelectElement, at: number): void =>
    void drafts.set(`${token} ${at}`, field.value);
  const restore = (at: number) => (field: HTMLInputElement | HTMLSelectElement | null) => {
    const draft = drafts.get(`${token} ${at}`);
    if (field && draft !== undefined && field.value !== draft) field.value = draft;
  };
  return (
    <CommandForm
      label="Answer"
      command={(values) => ({
        type: "answer",
        token,
        fields: columns.map(({ name }, at) => [name, values[at] ?? ""]),
      })}
      onDone={() => {
        for (const at of columns.keys()) drafts.delete(`${token} ${at}`);
        onDone();
      }}
    >
      {columns.map(({ name, type }, at) => (
        <label key={name} class="whole">
          <code>{name}</code>
          {type === "boolean" ? (
            <select
              required
              ref={restore(at)}
              onInput={({ currentTarget }) => keep(currentTarget, at)}
              onKeyDown={({ key, currentTarget }) => {
                currentTarget.value = KEYS.get(key.toLowerCase()) ?? currentTarget.value;
                keep(currentTarget, at);
              }}
            >
              <option />
              <option>true</option>
              <option>false</option>
            </select>
          ) : (
            <input
              type="text"
              placeholder={type}
              ref={restore(at)}
              onInput={({ currentTarget }) => keep(currentTarget, at)}
            />
          )}
        </label>
      ))}
      <button>Answer</button>
    </CommandForm>
  );
}
