import type { VNode } from "preact";
import type { View } from "../protocol.ts";
import { counted, formatCount } from "./wording.ts";

interface Props {
  readonly view: View;
  readonly connected: boolean;
  readonly showFailure: () => void;
}

/** Why the run stopped, and all that the page cannot show. */
export function Notices({ view, connected, showFailure }: Props): VNode {
  const { failure, dropped, warnings, source, messages } = view;
  return (
    <div class="notices">
      {!connected && (
        <p class="notice tone-paused">
          The inspector's server does not answer: it has stopped, or a snippet keeps it busy. This is the last
          it said.
        </p>
      )}
      {failure && <Failure failure={failure} show={showFailure} />}
      {source === "truncatedTrace" && (
        <p class="notice tone-paused">
          This trace stops after {counted(messages, "message")}, before the end of its run.
        </p>
      )}
      {dropped && (
        <p class="notice tone-idle">
          Messages {formatCount(dropped.first)} to {formatCount(dropped.last)} were dropped to keep memory
          bounded. The plots still cover every iteration.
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
