import { Fragment, type VNode } from "preact";
import { useRef, useState } from "preact/hooks";
import type { LoopMoment } from "../../summary/moment.ts";
import { isAbridged } from "../../trace/is-abridged.ts";
import type { TracedVariable } from "../../trace/records.ts";
import { Icon } from "../icon.tsx";
import { CommandForm } from "./command-form.tsx";
import { RowsTable } from "./rows-table.tsx";

type Readings = Pick<LoopMoment, "seen" | "left" | "mended">;

interface Props extends Readings, Pick<LoopMoment, "loop"> {
  /** The heading of the second reading. */
  readonly after: string;
  readonly canEdit: boolean;
}

function pairsOf({
  seen = [],
  left = [],
  mended = [],
}: Readings): ({ name: string } & Partial<Record<keyof Readings, TracedVariable>>)[] {
  return [...new Set([...seen, ...left].map(({ name }) => name))].map((name) => ({
    name,
    seen: seen.find((each) => each.name === name),
    left: left.find((each) => each.name === name),
    mended: mended.find((each) => each.name === name),
  }));
}

/** Seventeen digits do not fit a column. The tooltip has them all. */
function abridge(text: string | undefined): string | undefined {
  return text?.replace(/^(-?\d+\.0*\d{7})\d{3,}(e[+-]\d+)?$/, "$1…$2");
}

/** Only what is known to be the same is greyed. */
function changeOf(
  seen: TracedVariable | undefined,
  left: TracedVariable | undefined,
): "changed" | "quiet" | undefined {
  if (seen?.text !== left?.text) return "changed";
  if (!isAbridged(seen?.text ?? "")) return "quiet";
  if (seen?.hash === undefined || left?.hash === undefined) return undefined;
  return seen.hash === left.hash ? "quiet" : "changed";
}

/** A loop's variables as the body saw them, and as the iteration left them. */
export function Variables({ loop, after, canEdit, ...readings }: Props): VNode | null {
  const [edited, setEdited] = useState<string>();
  const pencil = useRef<HTMLElement>(null);
  const pairs = pairsOf(readings);
  const editing = canEdit ? pairs.find(({ name }) => name === edited) : undefined;
  const current = (editing?.mended ?? editing?.left ?? editing?.seen)?.text ?? "";
  if (pairs.length === 0) return null;

  function closeEditor(): void {
    pencil.current?.focus();
    setEdited(undefined);
  }

  return (
    <>
      <table class="variables">
        <thead>
          <tr>
            <th>variable</th>
            <th>in the body</th>
            <th>{after}</th>
            {readings.mended && <th>as edited</th>}
          </tr>
        </thead>
        <tbody>
          {pairs.map(({ name, seen, left, mended }) => (
            <tr key={name}>
              <th>
                {name}
                {canEdit && !(left ?? seen)?.fixed && (
                  <button
                    class="plain"
                    aria-label={`Edit ${name}`}
                    onClick={({ currentTarget }) => (
                      (pencil.current = currentTarget),
                      setEdited(name === edited ? undefined : name)
                    )}
                  >
                    <Icon name="edit" />
                  </button>
                )}
              </th>
              <td title={seen?.text}>{abridge(seen?.text)}</td>
              <td class={changeOf(seen, left)} title={left?.text}>
                {abridge(left?.text)}
              </td>
              {mended && (
                <td class={changeOf(left, mended)} title={mended.text}>
                  {abridge(mended.text)}
                </td>
              )}
            </tr>
          ))}
        </tbody>
      </table>
      {editing && (
        <CommandForm
          key={editing.name}
          label={`New value of ${editing.name}`}
          command={([json = ""]) => ({ type: "setVariable", loop, name: editing.name, json })}
          onDone={closeEditor}
          onEscape={closeEditor}
        >
          <label>
            <code>{editing.name} =</code>
            <input
              type="text"
              placeholder="JSON"
              required
              defaultValue={isAbridged(current) || current.includes("***") ? "" : withQuotedKeys(current)}
              ref={focusOnce}
            />
          </label>
          <button>Set</button>
        </CommandForm>
      )}
      {pairs.map(({ name, seen, left }) => {
        const { preview } = left ?? seen ?? {};
        return (
          <Fragment key={name}>
            {preview && (
              <details class="contents" open={pairs.length <= 4}>
                <summary>
                  <code>{name}</code> <span class="quiet">{left ? after : "in the body"}</span>
                </summary>
                <RowsTable {...preview} />
              </details>
            )}
          </Fragment>
        );
      })}
    </>
  );
}

/** A record is shown with bare keys, which JSON refuses. */
function withQuotedKeys(text: string): string {
  return text.replace(/"(?:[^"\\]|\\.)*"|(?<=\{|, )([^{}[\],:"]+)(?=: )/g, (whole, key?: string) =>
    key === undefined ? whole : JSON.stringify(key),
  );
}

function focusOnce(field: HTMLInputElement | null): void {
  field?.focus();
  field?.select();
}
