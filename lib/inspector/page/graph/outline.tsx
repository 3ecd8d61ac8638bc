import type { VNode } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { Icon } from "../icon.tsx";
import type { Roster } from "../roster.ts";
import type { Selection } from "../selection.ts";
import { lookOfOperator } from "../tone.ts";
import type { Scene } from "./shapes.tsx";

interface Props extends Pick<Scene, "roster" | "moment" | "selection" | "select" | "folded" | "toggleFold"> {
  /** Goes up each time that the user asks for the find box. */
  readonly finds: number;
}

interface Item extends Selection {
  /** The loops around it. */
  readonly nest: readonly string[];
}

/** The operators in the order they run, under their loops, and a box to find one by its id or type. */
export function Outline({ roster, moment, selection, select, folded, toggleFold, finds }: Props): VNode {
  const [text, setText] = useState("");
  const [field, list] = [useRef<HTMLInputElement>(null), useRef<HTMLUListElement>(null)];
  useLayoutEffect(() => {
    if (finds === 0) return;
    field.current?.focus();
    field.current?.select();
  }, [finds]);
  useLayoutEffect(
    () => list.current?.querySelector("[aria-current=true]")?.scrollIntoView({ block: "nearest" }),
    [selection],
  );

  const wanted = text.trim().toLowerCase();
  const matches = ({ kind, id }: Item): boolean =>
    [id, kind === "loop" ? kind : (roster.operators.get(id)?.type ?? "")].some((each) =>
      each.toLowerCase().includes(wanted),
    );
  const isExact = ({ id }: Item): number => Number(id.toLowerCase() === wanted);
  const items = itemsOf(roster)
    .filter((item) => (wanted ? matches(item) : !item.nest.some((loop) => folded.includes(loop))))
    .toSorted((a, b) => isExact(b) - isExact(a));
  const choose = ({ kind, id }: Item): void => select({ kind, id });

  function onKey(event: KeyboardEvent): void {
    const { key, target } = event;
    const stops = [field.current, ...(list.current?.querySelectorAll<HTMLElement>(".item") ?? [])];
    if (key === "ArrowDown" || key === "ArrowUp")
      stops[stops.indexOf(target as HTMLElement) + (key === "ArrowUp" ? -1 : 1)]?.focus();
    else if (target !== field.current) return;
    else if (key === "Enter") stops[1]?.click();
    else if (key === "Escape") setText("");
    else return;
    // With the focus out of the box, the page's other keys work again.
    if (key === "Enter") stops[1]?.focus();
    if (key === "Escape") field.current?.blur();
    event.preventDefault();
  }

  return (
    <nav class="outline" aria-label="Outline" onKeyDown={onKey}>
      <input
        type="search"
        placeholder="Find an operator  /"
        aria-label="Find an operator"
        ref={field}
        value={text}
        onInput={({ currentTarget }) => setText(currentTarget.value)}
      />
      <ul ref={list}>
        {items.map((item) => {
          const { kind, id, nest } = item;
          const [isFolded, depth] = [folded.includes(id), wanted ? 0 : nest.length];
          return (
            <li key={`${kind}:${id}`} style={{ "--depth": depth }}>
              {kind === "loop" && (
                <button
                  class="plain"
                  aria-label={`${isFolded ? "Unfold" : "Fold"} ${id}`}
                  onClick={() => toggleFold(id)}
                >
                  <Icon name={isFolded ? "next" : "open"} />
                </button>
              )}
              <button
                class={`item ${kind === "loop" ? "tone-loop" : `of-operator tone-${lookOfOperator(roster, id, moment).tone}`}`}
                title={id}
                tabindex={-1}
                aria-current={selection?.kind === kind && selection.id === id}
                onClick={() => choose(item)}
              >
                <span>{roster.shortId(id, 26 - 2 * Math.min(depth, 6))}</span>
              </button>
            </li>
          );
        })}
        {items.length === 0 && <li class="quiet">Nothing is called that.</li>}
      </ul>
    </nav>
  );
}

function itemsOf({ workflow }: Roster): Item[] {
  const listed = new Set<string>();
  return workflow.regions.flatMap(({ operators, loops }) => [
    ...loops.flatMap((id, depth): Item | [] =>
      listed.has(id) ? [] : (listed.add(id), { kind: "loop", id, nest: loops.slice(0, depth) }),
    ),
    ...operators.map((id): Item => ({ kind: "operator", id, nest: loops })),
  ]);
}
