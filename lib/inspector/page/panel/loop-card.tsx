import type { VNode } from "preact";
import type { TracedVariable } from "../../trace/records.ts";
import type { LoopMoment } from "../../history/moment.ts";
import type { View } from "../../protocol.ts";
import { type Roster, laneName } from "../roster.ts";
import type { Select } from "../selection.ts";
import { counted, formatCount } from "../wording.ts";
import { VariablePlot } from "./variable-plot.tsx";

interface Props {
  readonly roster: Roster;
  readonly view: View;
  readonly loop: string;
  readonly select: Select;
  readonly show: (message: number) => void;
}

/** Where a loop is, what its variables are, and how they got there. */
export function LoopCard({ roster, view, loop, select, show }: Props): VNode {
  const entries = Object.values(view.moment.loops).filter((each) => each.loop === loop);
  const plot = view.plots.find((each) => each.loop === loop);
  return (
    <section class="card loop-card" aria-label={`Loop ${loop}`}>
      <h3>
        <button class="link-like" onClick={() => select({ kind: "loop", id: loop })}>
          {loop}
        </button>
        <span class="quiet">{counted(plot?.iterations ?? 0, "iteration")} ended</span>
      </h3>
      {entries.length === 0 && <p class="quiet">Not entered yet.</p>}
      {entries.map((entry) => (
        <Entry key={entry.lane} roster={roster} entry={entry} />
      ))}
      {plot?.names.map((name, index) => (
        <VariablePlot key={name} plot={plot} index={index} at={view.at} show={show} />
      ))}
      {plot && plot.width > 1 && plot.names.length > 0 && (
        <p class="quiet caption">
          Each point stands for {formatCount(plot.width)} iterations, and the band for their range.
        </p>
      )}
    </section>
  );
}

function Entry({ roster, entry }: { readonly roster: Roster; readonly entry: LoopMoment }): VNode {
  const { lane, loop, path, phase, left } = entry;
  // Until Loop Start is through, what `each` sets is that of the iteration before.
  const seen = phase === "began" && roster.hasEach(loop) ? undefined : entry.seen;
  const around = roster.loops.get(loop)?.nest.slice(0, -1) ?? [];
  const names = [...new Set([...(seen ?? []), ...(left ?? [])].map(({ name }) => name))];
  const textOf = (variables: readonly TracedVariable[] | undefined, name: string): string | undefined =>
    variables?.find((each) => each.name === name)?.text;

  const hasEnded = phase === "jumped" || phase === "exited";
  // A lane has nothing to show after its own loop's update.
  const isSkipped =
    ((hasEnded || phase === "output") && !seen) ||
    (hasEnded && lane === "" && !left) ||
    (phase === "failed" && seen && !left);

  // Lanes can be many, so each gets a line where the loop itself gets a table.
  const isAside = lane !== "" && phase !== "failed";

  return (
    <div class={isAside ? "entry aside" : "entry"}>
      <p class="iteration">
        <b>{phase === "empty" ? "no iterations" : `iteration ${path.at(-1) ?? "?"}`}</b>
        <span class="quiet">
          {around.map((outer, depth) => ` in ${outer} ${path[depth] ?? "?"}`).toReversed()}
          {lane && ` · ${laneName(lane)}`}
        </span>
      </p>
      {(lane === "" || phase === "failed") && <p class={`phase ${phase}`}>{explain(roster, entry)}</p>}
      {isAside && (
        <code>{names.map((name) => `${name} = ${abridge(textOf(left ?? seen, name))}`).join(", ")}</code>
      )}
      {!isAside && names.length > 0 && (
        <table class="variables">
          <thead>
            <tr>
              <th>variable</th>
              <th>in the body</th>
              <th>{phase === "failed" ? "at the failure" : "after update"}</th>
            </tr>
          </thead>
          <tbody>
            {names.map((name) => (
              <tr key={name}>
                <th>{name}</th>
                <td title={textOf(seen, name)}>{abridge(textOf(seen, name))}</td>
                <td
                  class={textOf(left, name) === textOf(seen, name) ? "quiet" : "changed"}
                  title={textOf(left, name)}
                >
                  {abridge(textOf(left, name))}
                </td>
              </tr>
            ))}
          </tbody>
        </table>
      )}
      {isSkipped && (
        <p class="quiet caption">
          A reading of the variables is missing: they are too large to copy out of Python at this pace, or it
          had stopped.
        </p>
      )}
    </div>
  );
}

/** Seventeen digits do not fit a column. The tooltip has them all. */
function abridge(text: string | undefined): string | undefined {
  return text?.replace(/^(-?\d+\.0*\d{7})\d{3,}(e[+-]\d+)?$/, "$1…$2");
}

function explain(roster: Roster, { loop, phase }: LoopMoment): VNode | string {
  const end = roster.operators.get(roster.loops.get(loop)?.end ?? "");
  const text = end?.snippets.find(({ name }) => name === "condition")?.text;

  const condition = <code>{text}</code>;
  switch (phase) {
    case "began":
      return "Loop Start is at work.";
    case "output":
      return "The body has its rows.";
    case "empty":
      return "Its input is empty, so only the initialization ran.";
    case "failed":
      return "It failed in this iteration.";
    case "jumped":
      return text === undefined ? "Jumps back for the next part." : <>Jumps back, since {condition} holds.</>;
    case "exited":
      if (text === undefined) return "Exited after the last part.";
      return roster.hasEach(loop) ? (
        <>Exited: that was the last part, or {condition} is false.</>
      ) : (
        <>Exited, since {condition} is false.</>
      );
  }
}
