import type { VNode } from "preact";
import type { View } from "../protocol.ts";
import { isOver } from "../trace/is-over.ts";
import type { Roster } from "./roster.ts";
import { counted, formatCount, formatPlace } from "./wording.ts";

interface Props {
  readonly roster: Roster;
  readonly view: View;
  readonly connected: boolean;
  /** Why the last command was not followed. */
  readonly refusal: string | undefined;
  readonly showFailure: () => void;
  readonly showActor: (id: string) => void;
  readonly showQuestions: () => void;
}

/** Why the run stopped, and all that the page cannot show. */
export function Notices({
  roster,
  view,
  connected,
  refusal,
  showFailure,
  showActor,
  showQuestions,
}: Props): VNode {
  const { failure, dropped, warnings, source, messages, reason, unanswered, status } = view;
  const { stopped } = view;
  const inside = whereBusy(roster, view);
  return (
    <div class="notices">
      {!connected && (
        <p class="notice tone-paused">The inspector's server does not answer. This is the last it said.</p>
      )}
      {refusal && <p class="notice refusal tone-failed">{refusal}</p>}
      {failure && <Failure failure={failure} show={showFailure} />}
      {reason && status === "paused" && (
        <p class="notice reason tone-paused">
          Paused: {reason}
          {stopped && <button onClick={() => showActor(stopped)}>Show</button>}
        </p>
      )}
      {unanswered > 0 && (status === "parked" || !isOver(status)) && (
        <p class="notice asking tone-paused">
          {counted(unanswered, "question")} {unanswered === 1 ? "has" : "have"} no answer yet.
          <button onClick={showQuestions}>Show</button>
        </p>
      )}
      {source === "truncatedTrace" && (
        <p class="notice tone-paused">
          This trace stops after {counted(messages, "message")}, before the end of its run.
          {inside && ` The run was ${inside}.`}
        </p>
      )}
      {dropped && (
        <p class="notice tone-idle">
          {droppedStretch(dropped)} dropped, to stay within the size limit. Plots, times and failed iterations
          still cover all of the run.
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

/** The operator whose call was the last thing heard of. */
function whereBusy(roster: Roster, { busy, places }: View): string | undefined {
  const [operator] = roster.byId.get(busy.at(-1) ?? "")?.operators ?? [];
  if (operator === undefined) return undefined;
  const place = places.find(({ loop }) => loop === roster.nestOf(operator).at(-1));
  const isInLane = roster.byId.get(busy.at(-1) ?? "")?.lane !== "";
  return `inside ${operator}${place && !isInLane ? `, in ${formatPlace(place)}` : ""}`;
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
