import type { VNode } from "preact";
import type { Place, View } from "../protocol.ts";
import { isOver } from "../trace/is-over.ts";
import { counted, formatCount, formatPlace, labelOf, sentence } from "./wording.ts";

interface Props {
  readonly view: View;
  readonly problem: string | undefined;
  /** Why the last command was not followed. */
  readonly refusal: string | undefined;
  readonly showFailure: () => void;
  readonly showOperator: (id: string) => void;
  readonly showIteration: (place: Place) => void;
  readonly showQuestions: () => void;
}

/** Why the run stopped, and all that the page cannot show. */
export function Notices({
  view,
  problem,
  refusal,
  showFailure,
  showOperator,
  showIteration,
  showQuestions,
}: Props): VNode {
  const { failure, dropped, warnings, source, messages, reason, unanswered, status } = view;
  const { stopped, underWay, unfinished } = view;
  return (
    <div class="notices">
      {problem && <p class="notice tone-paused">{problem} This is the last it said.</p>}
      {refusal && <p class="notice refusal tone-failed">{refusal}</p>}
      {failure && <Failure failure={failure} show={showFailure} />}
      {reason && status === "paused" && (
        <p class="notice reason tone-paused">
          Paused: {reason}
          {stopped && <button onClick={() => showOperator(stopped)}>Show</button>}
        </p>
      )}
      {unanswered > 0 && (status === "parked" || !isOver(status)) && (
        <p class="notice asking tone-paused">
          {counted(unanswered, "question")} {unanswered === 1 ? "has" : "have"} no answer yet.
          <button onClick={showQuestions}>Show</button>
        </p>
      )}
      {source === "truncatedTrace" && (
        <div class="notice tone-paused">
          This trace stops after {counted(messages, "message")}, before the end of its run.
          {unfinished > 0 && " Under way then:"}
          <ul class="under-way" aria-label="Under way">
            {underWay.map(({ operator, step, row, state = "running", loop, path }, at) => (
              <li key={at}>
                <button
                  disabled={loop === undefined}
                  onClick={() => loop !== undefined && showIteration({ loop, path })}
                >
                  {sentence([
                    operator,
                    step && `step ${step}`,
                    loop !== undefined && formatPlace({ loop, path }),
                    row && `row ${row}`,
                    labelOf(state),
                  ])}
                </button>
              </li>
            ))}
            {unfinished > underWay.length && <li>and {formatCount(unfinished - underWay.length)} more</li>}
          </ul>
        </div>
      )}
      {dropped && (
        <p class="notice tone-idle">
          {droppedStretch(dropped)} dropped, to stay within the size limit. Counts, plots and times still
          cover all of the run.
        </p>
      )}
      {warnings.length > 0 && (
        <details class="notice tone-paused" open={warnings.length === 1}>
          <summary>{counted(warnings.length, "warning")}</summary>
          {warnings.map((warning) => (
            <p key={warning}>{warning}</p>
          ))}
        </details>
      )}
    </div>
  );
}

function droppedStretch({ first, last, from, to }: NonNullable<View["dropped"]>): string {
  if (!from && !to) return `Messages ${formatCount(first)} to ${formatCount(last)} were`;
  return `What happened ${[from && `after ${formatPlace(from)}`, to && `before ${formatPlace(to)}`].filter(Boolean).join(" and ")} was`;
}

function Failure({
  failure,
  show,
}: {
  readonly failure: NonNullable<View["failure"]>;
  show(this: void): void;
}): VNode {
  const { reason, operator, snippet, line, code, iterations } = failure;
  const facts = [
    ["operator", operator],
    ["snippet", snippet],
    ["line", line],
    ...iterations.map(({ loop, iteration }) => [`iteration of ${loop}`, iteration] as const),
  ] as const;
  return (
    <div class="notice failure tone-failed" role="alert">
      <div>
        <strong>{reason}</strong>
        <p class="facts">
          {facts.map(
            ([name, value]) =>
              value !== undefined && (
                <span key={name}>
                  {name} <b>{value}</b>{" "}
                </span>
              ),
          )}
          {code && <code>{code}</code>}
        </p>
      </div>
      <button onClick={show}>Show that moment</button>
    </div>
  );
}
