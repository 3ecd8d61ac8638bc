import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { JobView } from "../../journal/protocol.ts";
import { Clock } from "../clock.tsx";
import { CommandForm } from "../panel/command-form.tsx";
import { Progress } from "../progress.tsx";
import { toneOf } from "../tone.ts";
import { counted, formatCost, formatCount, formatDuration, sentence } from "../wording.ts";

const reasons = { answers: "answers", budget: "a larger budget", server: "a server" };

export function JobCard(props: JobView): VNode {
  const {
    job,
    flow,
    status,
    reason,
    done,
    total,
    skipped,
    questions,
    cost,
    budget,
    startedAt,
    endedAt,
    lastSkip,
    error = lastSkip && `Last skipped: ${lastSkip}`,
  } = props;
  const steps = Object.entries(props.steps);
  const parts = [
    { tone: "completed", count: done - skipped },
    { tone: "failed", count: skipped },
  ];
  return (
    <article class="job" aria-label={`Job ${job}`}>
      <div class="job-head">
        <h3>{job}</h3>
        <span class={`badge tone-${toneOf(status)}`}>
          {status}
          {status === "waiting" && reason && ` for ${reasons[reason]}`}
        </span>
        <span class="quiet">
          {flow && `${flow} · `}
          {startedAt !== undefined && (
            <>
              began <Clock since={startedAt} /> ago
            </>
          )}
          {startedAt !== undefined &&
            endedAt !== undefined &&
            status === "completed" &&
            `, took ${formatDuration(endedAt - startedAt)}`}
        </span>
        <span class="spacer" />
        {["running", "waiting", "interrupted"].includes(status) && <Cancel job={job} />}
      </div>
      <div class="gauges">
        <div>
          <p>
            {sentence([
              `${formatCount(done)}${total === undefined ? "" : ` of ${formatCount(total)}`} finished`,
              skipped > 0 && `${formatCount(skipped)} skipped`,
              questions > 0 && counted(questions, "open question"),
            ])}
          </p>
          {total !== undefined && <Progress label="Progress" parts={parts} value={done} total={total} />}
        </div>
        <div>
          <p>
            cost {formatCost(cost)}
            {budget !== undefined && ` of ${formatCost(budget)}`}
          </p>
          {budget !== undefined && (
            <Progress
              label="Cost"
              parts={[{ tone: cost < budget ? "loop" : "paused", count: cost }]}
              value={cost}
              total={Math.max(cost, budget)}
            />
          )}
        </div>
      </div>
      {steps.length > 0 && (
        <table class="steps">
          <thead>
            <tr>
              {["step, in the latest run", "made", "reused", "failed", "cost"].map((name) => (
                <th key={name}>{name}</th>
              ))}
            </tr>
          </thead>
          <tbody>
            {steps.map(([name, counts]) => (
              <tr key={name}>
                <th>{name}</th>
                <td>{formatCount(counts.made)}</td>
                <td>{formatCount(counts.reused)}</td>
                <td class={counts.failed > 0 ? "broken" : undefined}>{formatCount(counts.failed)}</td>
                <td>{formatCost(counts.cost)}</td>
              </tr>
            ))}
          </tbody>
        </table>
      )}
      {error && (
        <p class="trouble">
          <strong>{error}</strong>
        </p>
      )}
    </article>
  );
}

/** It asks first, since a cancel withdraws the job's questions. */
function Cancel({ job }: { readonly job: string }): VNode {
  const [isAsking, ask] = useState(false);
  if (!isAsking) return <button onClick={() => ask(true)}>Cancel…</button>;
  return (
    <CommandForm
      label={`Cancel ${job}`}
      command={() => ({ type: "cancel", job })}
      onDone={() => ask(false)}
      onEscape={() => ask(false)}
    >
      <button class="broken">Cancel the job</button>
      <button type="button" ref={takeFocus} onClick={() => ask(false)}>
        Keep it
      </button>
    </CommandForm>
  );
}

function takeFocus(element: HTMLElement | null): void {
  element?.focus();
}
