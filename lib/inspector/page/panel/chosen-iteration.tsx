import type { VNode } from "preact";
import type { IterationRecord, TaskRecord } from "../../trace/records.ts";
import { Icon } from "../icon.tsx";
import { toneOf } from "../tone.ts";
import {
  callFacts,
  counted,
  formatCost,
  formatDuration,
  formatPlace,
  labelOf,
  sentence,
} from "../wording.ts";
import type { CardProps } from "./card-props.ts";
import { Timing } from "./iteration-list.tsx";
import { Trouble } from "./trouble.tsx";

/** The iteration that was chosen, or that the run has stopped in: what became of it, and its attempts and calls. */
export function ChosenIteration({ view, isLive, showIteration }: CardProps): VNode | null {
  const { chosen, threw } = view.focus;
  if (!chosen || (!chosen.record && !view.dropped)) return null;
  const { record, tasks, dropped } = chosen;
  const { error, state } = record ?? {};
  const hasFailed = error && (state === "skipped" || state === "failed");
  const shown = threw.filter(({ path }) => path?.join() === chosen.path.join());
  return (
    <section class={`chosen tone-${toneOf(state)}`} aria-label="Chosen iteration">
      <h3>
        <span>{formatPlace(chosen)}</span>
        <span class="spacer" />
        {state && <span class="badge">{labelOf(state)}</span>}
        <button class="plain" aria-label="Choose no iteration" onClick={() => showIteration(undefined)}>
          <Icon name="close" />
        </button>
      </h3>
      {record ? (
        <p class="story">
          {storyOf(record, tasks)} <Timing record={record} isLive={isLive} />
        </p>
      ) : (
        <p class="quiet">No record of it is kept.</p>
      )}
      {record && <p class="quiet">{sentence(callFacts(record))}</p>}
      {shown.map((each) => (
        <Trouble key={each.actor} threw={each} />
      ))}
      {hasFailed && shown.length === 0 && <Trouble threw={error} />}
      {dropped && <p class="quiet caption">Its messages, rows and variables were dropped.</p>}
      {tasks.length > 0 && (
        <ol class="tasks" aria-label="Attempts">
          {tasks.map((task) => (
            <Task key={task.id} {...task} />
          ))}
        </ol>
      )}
    </section>
  );
}

function storyOf({ state, error, retries = 0 }: IterationRecord, tasks: readonly TaskRecord[]): string {
  const retried = `Retried ${counted(retries, "time")}`;
  if (error && (state === "skipped" || state === "failed"))
    return `${state === "skipped" ? "Skipped" : "Failed"} after ${counted(error.attempts, "attempt")} of ${error.operator}.`;
  if (state === "retrying") return `Attempt ${error?.attempts ?? retries} failed.`;
  if (retries === 0) return "";
  const failures = tasks.filter((task) => task.state === "failed");
  const hasSucceeded =
    failures.length > 0
      ? failures.every((failure) => tasks.some((task) => makesGood(task, failure)))
      : state === "done";
  return hasSucceeded ? `${retried}, then succeeded.` : `${retried}.`;
}

function makesGood(task: TaskRecord, failure: TaskRecord): boolean {
  const placeOf = ({ operator, path, row, step }: TaskRecord): string =>
    JSON.stringify([operator, path, row, step]);
  return (
    task.state === "done" &&
    (task.attempt ?? 0) > (failure.attempt ?? 0) &&
    placeOf(task) === placeOf(failure)
  );
}

function Task({ operator, step, row, attempt, state, ms, cost, error }: TaskRecord): VNode {
  return (
    <li class={`tone-${toneOf(state)}`}>
      <span class="what">
        {sentence([step ?? operator, row && `row ${row}`, attempt && `attempt ${attempt}`])}
      </span>
      <i>
        {sentence([
          cost && `cost ${formatCost(cost)}`,
          ms !== undefined && state !== "reused" && formatDuration(ms),
        ])}
      </i>
      <span class="state-label">{labelOf(state)}</span>
      {error && <p>{error}</p>}
    </li>
  );
}
