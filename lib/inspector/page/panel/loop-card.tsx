import type { VNode } from "preact";
import type { Plot } from "../../protocol.ts";
import { loopKey, type LoopMoment } from "../../summary/moment.ts";
import { RESUMED } from "../../trace/records.ts";
import { laneName } from "../roster.ts";
import { counted, formatCount, formatPath } from "../wording.ts";
import type { CardProps } from "./card-props.ts";
import { explainPhase } from "./explain-phase.tsx";
import { Trouble } from "./trouble.tsx";
import { VariablePlot } from "./variable-plot.tsx";
import { abridge, pairsOf, Variables } from "./variables.tsx";

/** Where a loop is, what its variables are, and how they got there. */
export function LoopCard(props: CardProps & { readonly loop: string }): VNode {
  const { view, loop, select, showIteration } = props;
  const entries = Object.values(view.moment.loops)
    .filter((each) => each.loop === loop)
    .toSorted((a, b) => Number(b.phase === "failed") - Number(a.phase === "failed"));
  const plot = view.plots.find((each) => each.loop === loop);
  const isResumed = view.warnings.includes(RESUMED);
  return (
    <section class="card loop-card" aria-label={`Loop ${loop}`}>
      <h3>
        <button class="link-like" onClick={() => select({ kind: "loop", id: loop })}>
          {loop}
        </button>
        <span class="quiet">
          {counted(view.moment.ended[loopKey(loop)] ?? 0, "iteration")} ended
          {isResumed && " since the resume"}
        </span>
      </h3>
      {entries.length === 0 && (
        <p class="quiet">{isResumed ? "Not entered since the resume." : "Not entered yet."}</p>
      )}
      {entries.map((entry) => (
        <Entry key={entry.lane} {...props} entry={entry} isAlone={entries.length === 1} />
      ))}
      {plot && plot.skips > 0 && <Skipped plot={plot} showIteration={showIteration} />}
      {plot?.names.map((name, index) => (
        <VariablePlot key={name} plot={plot} index={index} at={view.at} showIteration={showIteration} />
      ))}
      {plot && plot.width > 1 && plot.names.length > 0 && (
        <p class="quiet caption">
          Each point stands for {formatCount(plot.width)} iterations, and the band for their range.
        </p>
      )}
    </section>
  );
}

function Entry({
  roster,
  view,
  isLive,
  entry,
  isAlone,
}: CardProps & { entry: LoopMoment; isAlone: boolean }): VNode {
  const { lane, loop, path, phase, left, skipped, edited } = entry;
  // Until Loop Start is through, what `each` sets is that of the iteration before.
  const seen = phase === "began" && roster.hasEach(loop) && !entry.stopped ? undefined : entry.seen;
  const around = roster.loops.get(loop)?.nest.slice(0, -1) ?? [];
  const hasEnded = phase === "jumped" || phase === "exited";
  // A lane has nothing to show after its own loop's update.
  const lacksReading =
    ((hasEnded || phase === "output") && !seen) ||
    (hasEnded && lane === "" && !left) ||
    (phase === "failed" && seen && !left);
  // Lanes can be many, so each gets a line where the loop itself gets a table.
  const isAside = lane !== "" && phase !== "failed" && !isAlone;
  const isNow = isLive && view.status === "paused" && view.at === view.messages;
  const canEdit = isNow && lane === "" && !["exited", "empty", "over"].includes(phase);

  return (
    <div class={`entry ${isAside ? "aside" : ""}`}>
      <p class="iteration">
        <b>
          {phase === "empty"
            ? "no iterations"
            : phase === "over"
              ? "over"
              : `iteration ${path.at(-1) ?? "?"}`}
        </b>
        <span class={lane && phase === "failed" ? "broken" : "quiet"}>
          {around.map((outer, depth) => ` in ${outer} ${path[depth] ?? "?"}`).toReversed()}
          {lane && ` · ${laneName(lane)}`}
        </span>
      </p>
      {skipped && (
        <>
          <p class="phase failed">
            Skipped, since {skipped.operator} failed{skipped.attempts > 1 && ` ${skipped.attempts} times`}.
          </p>
          <Trouble roster={roster} moment={view.moment} operator={skipped.operator} within={path} />
        </>
      )}
      {!isAside && <p class={`phase ${phase}`}>{explainPhase(roster, entry)}</p>}
      {isAside ? (
        <code>
          {pairsOf({ seen, left })
            .map((each) => `${each.name} = ${abridge((each.left ?? each.seen)?.text)}`)
            .join(", ")}
        </code>
      ) : (
        <Variables
          {...{ loop, seen, left, canEdit }}
          after={phase === "failed" ? "at the failure" : "after update"}
        />
      )}
      {edited && <p class="quiet caption">The variables were edited in this iteration.</p>}
      {lacksReading && (
        <p class="quiet caption">
          A reading of the variables is missing: they are too large to copy out of Python at this pace, or it
          had stopped.
        </p>
      )}
    </div>
  );
}

function Skipped({
  plot: { skipped, skips },
  showIteration,
}: { plot: Plot } & Pick<CardProps, "showIteration">): VNode {
  return (
    <div class="skipped">
      <h4>
        {counted(skips, "failed iteration")}
        <span class="quiet">{skips > skipped.length && `, of which the first ${skipped.length}`}</span>
      </h4>
      <ul class="choices" aria-label="Failed iterations">
        {skipped.map((each) => (
          <li key={each.path.join()}>
            <button title={each.message} onClick={() => showIteration(each)}>
              <b>{formatPath(each.path)}</b>
              <span>
                {each.operator}: {each.message}
              </span>
            </button>
          </li>
        ))}
      </ul>
    </div>
  );
}
