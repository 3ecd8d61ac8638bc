import type { VNode } from "preact";
import { whyNot } from "../../goal.ts";
import { isOver } from "../../trace/is-over.ts";
import type { Command, Filter, View } from "../../protocol.ts";
import { RESUMED } from "../../trace/records.ts";
import type { Roster } from "../roster.ts";
import { Icon } from "../icon.tsx";
import type { Select } from "../selection.ts";
import { useKeys } from "../use-keys.ts";
import { formatCount } from "../wording.ts";
import { Filters } from "./filters.tsx";
import { MessageList } from "./message-list.tsx";
import { Swimlanes } from "./swimlanes.tsx";

interface Props {
  readonly roster: Roster;
  readonly view: View;
  readonly filter: Filter;
  readonly setFilter: (filter: Filter) => void;
  /** The message asked for, which the view may not have reached yet. */
  readonly at: number | undefined;
  readonly goTo: (message: number) => void;
  readonly toLatest: () => void;
  readonly select: Select;
  readonly steer: (command: Command) => void;
}

export function Timeline(props: Props): VNode {
  const { roster, view, filter, setFilter, at, goTo, toLatest, select } = props;
  const { matches, messages, steps } = view;
  const numbers = steps.map(({ message }) => message.number);
  const here = at !== undefined && numbers.includes(at) ? at : view.at;
  const to = (number: number | undefined) => (number === undefined ? undefined : () => goTo(number));
  const previous = to(numbers.findLast((number) => number < here));
  const next = to(numbers.find((number) => number > here));
  const isLatest = at === undefined && view.at === messages;
  useKeys({ ArrowLeft: previous, ArrowRight: next, Home: to(matches?.first), End: toLatest });

  return (
    <section class="timeline" aria-label="Timeline" tabindex={-1}>
      <div class="toolbar">
        <h2>Timeline</h2>
        <Filters roster={roster} filter={filter} setFilter={setFilter} />
      </div>
      <div class="toolbar scrubber">
        <button
          class="plain"
          aria-label="Previous message"
          title="Left arrow"
          disabled={!previous}
          onClick={previous}
        >
          <Icon name="previous" />
        </button>
        <button class="plain" aria-label="Next message" title="Right arrow" disabled={!next} onClick={next}>
          <Icon name="next" />
        </button>
        <input
          type="range"
          aria-label="Scrub"
          min={matches?.first ?? 0}
          max={matches?.last ?? 0}
          value={at ?? view.at}
          disabled={!matches}
          onInput={({ currentTarget }) => goTo(currentTarget.valueAsNumber)}
        />
        <output>
          message {formatCount(view.at)} of {formatCount(messages)}
        </output>
        <button class="latest" title="End" disabled={isLatest} onClick={toLatest}>
          {isLatest ? "At the latest" : "Back to the latest"}
        </button>
      </div>
      {steps.length > 0 ? (
        <div class="tracks">
          <Swimlanes roster={roster} view={view} goTo={goTo} select={select} />
          <MessageList roster={roster} view={view} goTo={goTo} />
        </div>
      ) : (
        <Nothing {...props} />
      )}
    </section>
  );
}

function Nothing({ roster, view, filter: { loop, path }, steer }: Props): VNode {
  if (view.focus.chosen?.dropped) return <p class="empty">The messages of that iteration were dropped.</p>;
  const canRun = view.source === "live" && !isOver(view.status);
  if (loop !== undefined && canRun && roster.canStep(loop) && path.some((iteration) => iteration !== null)) {
    const goal = { nest: roster.loops.get(loop)?.nest ?? [], path };
    const reason = whyNot(goal, view.places);
    if (!reason) {
      return (
        <p class="empty">
          The run has not got to that iteration.
          <button onClick={() => steer({ type: "runTo", loop, path })}>Run to it</button>
        </p>
      );
    }
    return (
      <p class="empty">
        No message {view.dropped && "that is still kept "}passes this filter, and none will: {reason}.
      </p>
    );
  }
  if (view.messages === 0)
    return (
      <p class="empty">
        Nothing has run {view.warnings.includes(RESUMED) ? "since the resume" : "yet"}.{" "}
        {canRun && "Step goes through one iteration, Resume through all."}
      </p>
    );
  return <p class="empty">No message {view.dropped && "that is still kept "}passes this filter.</p>;
}
