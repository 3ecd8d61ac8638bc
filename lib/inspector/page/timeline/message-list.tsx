import type { VNode } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { type MessageRecord, STORE } from "../../trace/records.ts";
import type { Step, View } from "../../protocol.ts";
import type { Roster } from "../roster.ts";
import { counted, formatPath } from "../wording.ts";

interface Props {
  readonly roster: Roster;
  readonly view: View;
  readonly goTo: (message: number) => void;
}

/** The messages of the swimlanes in words. The current one is spelled out. */
export function MessageList({ roster, view: { steps, at }, goTo }: Props): VNode {
  const list = useRef<HTMLOListElement>(null);
  useLayoutEffect(() => {
    const current = list.current?.querySelector("[aria-current=true]") ?? list.current?.lastElementChild;
    current?.scrollIntoView({ block: "nearest" });
  }, [at, steps[0]?.message.number]);

  return (
    <ol class="messages" aria-label="Messages" ref={list}>
      {steps.map(({ message, arrivedAfter }) => {
        const { number, kind, name, from, to, path } = message;
        return (
          <li key={number} class={`kind-${kind}`} aria-current={number === at} onClick={() => goTo(number)}>
            <span class="number">{number}</span>
            <span class="path">{path && formatPath(path)}</span>
            <span class="what">
              <b>{name}</b> {summaryOf(message)}
            </span>
            <span class="route" title={`${roster.nameOf(from)} → ${roster.nameOf(to)}`}>
              {roster.nameOf(from, 16)} → {roster.nameOf(to, 16)}
            </span>
            {number === at && <Particulars message={message} arrivedAfter={arrivedAfter} />}
          </li>
        );
      })}
    </ol>
  );
}

function summaryOf({ rows, states, note, uri }: MessageRecord): string | undefined {
  if (states)
    return states.map((state) => `${state.loop_start_id} (counter ${state.loop_counter})`).join(", ");
  return rows === undefined ? (note ?? uri) : counted(rows, "row");
}

function Particulars({ message, arrivedAfter }: Omit<Step, "changes">): VNode {
  const { number, time, from, to, uri, note, states = [] } = message;
  let arrival =
    arrivedAfter === number ? "arrived before the next was sent" : `arrived after message ${arrivedAfter}`;
  if (arrivedAfter === undefined) arrival = from === STORE || to === STORE ? "" : "has not arrived";
  return (
    <div class="particulars">
      {states.map(({ loop_counter, loop_start_id, iteration }) => (
        <p key={loop_start_id}>
          loop_start_id <b>{loop_start_id}</b> · loop_counter <b>{loop_counter}</b> · iteration{" "}
          <b>{iteration}</b>
        </p>
      ))}
      <p>{[note, uri, `sent at ${time.toFixed(1)} ms`, arrival].filter(Boolean).join(" · ")}</p>
    </div>
  );
}
