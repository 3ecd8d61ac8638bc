import type { VNode } from "preact";
import type { IterationRecord } from "../../trace/records.ts";
import { Clock } from "../clock.tsx";
import { toneOf } from "../tone.ts";
import { callFacts, counted, formatDuration, formatPath, labelOf, sentence } from "../wording.ts";
import type { CardProps } from "./card-props.ts";

interface Props extends Pick<CardProps, "view" | "isLive" | "showIteration"> {
  readonly records: readonly IterationRecord[];
}

/** A square for each iteration. Arrow keys move among them, so that Tab passes them at once. */
export function IterationGrid({ records, view, showIteration }: Props): VNode {
  const stop = records.find((record) => isChosen(view, record)) ?? records[0];
  return (
    <div class="grid" role="group" aria-label="Iterations" onKeyDown={moveAmongSquares}>
      {records.map((record) => (
        <button
          key={record.path.join()}
          class={`tone-${toneOf(record.state)} ${record.retries ? "retried" : ""}`}
          aria-label={`iteration ${formatPath(record.path)}`}
          aria-current={isChosen(view, record)}
          tabindex={record === stop ? 0 : -1}
          title={sentence([
            formatPath(record.path),
            labelOf(record.state),
            record.ms !== undefined && formatDuration(record.ms),
            remarkOn(record),
          ])}
          onClick={() => showIteration(record)}
        />
      ))}
    </div>
  );
}

function moveAmongSquares(event: KeyboardEvent): void {
  const squares = [...(event.currentTarget as Element).querySelectorAll("button")];
  const across = squares.filter(({ offsetTop }) => offsetTop === squares[0]?.offsetTop).length;
  const step = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -across, ArrowDown: across }[event.key];
  if (!step) return;
  event.preventDefault();
  squares[squares.indexOf(event.target as HTMLButtonElement) + step]?.focus();
}

export function IterationList({ records, view, isLive, showIteration }: Props): VNode {
  return (
    <ul class="choices iterations">
      {records.map((record) => (
        <li key={record.path.join()} class={`tone-${toneOf(record.state)}`}>
          <button
            title={remarkOn(record)}
            aria-current={isChosen(view, record)}
            onClick={() => showIteration(record)}
          >
            <b class="state-label">{formatPath(record.path)}</b>
            <span>{sentence([labelOf(record.state), remarkOn(record)])}</span>
            <Timing record={record} isLive={isLive} />
          </button>
        </li>
      ))}
    </ul>
  );
}

/** How long it took, or else how long it is until its retry, or since it began. */
export function Timing({
  record: { ms, due, began },
  isLive,
}: {
  record: IterationRecord;
  isLive: boolean;
}): VNode | null {
  if (ms !== undefined) return <i>{formatDuration(ms)}</i>;
  if (!isLive || began === undefined) return null;
  return due === undefined ? (
    <i>
      began <Clock since={began} /> ago
    </i>
  ) : (
    <i>
      next in <Clock until={due} />
    </i>
  );
}

function remarkOn(record: IterationRecord): string {
  const { state, error, retries } = record;
  // In any other state, a retry may have made the error good.
  if (error && ["retrying", "skipped", "failed"].includes(state)) return error.reason;
  return sentence([retries && `retried ${counted(retries, "time")}`, ...callFacts(record)]);
}

function isChosen({ focus: { chosen } }: Props["view"], { loop, path }: IterationRecord): boolean {
  return chosen?.loop === loop && chosen.path.join() === path.join();
}
