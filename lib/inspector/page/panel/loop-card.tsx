import type { VNode } from "preact";
import type { Focus } from "../../protocol.ts";
import { RESUMED } from "../../trace/records.ts";
import { formatCount } from "../wording.ts";
import type { CardProps } from "./card-props.ts";
import { ChosenIteration } from "./chosen-iteration.tsx";
import { explainPhase } from "./explain-phase.tsx";
import { headlineOf, Iterations } from "./iterations.tsx";
import { VariablePlot } from "./variable-plot.tsx";
import { Variables } from "./variables.tsx";

/** A loop's iterations, the variables of one of them, and how those got there. */
export function LoopCard(props: CardProps & { readonly loop: string }): VNode {
  const { view, loop, select, showIteration } = props;
  const entry = view.focus.loops.find((each) => each.loop === loop);
  const shown = view.loops.find((each) => each.loop === loop);
  const { names = [], width = 1 } = shown?.series ?? {};
  const isResumed = view.warnings.includes(RESUMED);
  return (
    <section class="card loop-card" aria-label={`Loop ${loop}`}>
      <h3>
        <button class="link-like" onClick={() => select({ kind: "loop", id: loop })}>
          {loop}
        </button>
        <span class="headline">{shown && headlineOf(shown)}</span>
      </h3>
      {!shown && !entry && (
        <p class="quiet">{isResumed ? "Not entered since the resume." : "Not entered yet."}</p>
      )}
      {shown && Object.keys(shown.counts).length > 0 && <Iterations {...props} shown={shown} />}
      {view.focus.chosen?.loop === loop && <ChosenIteration {...props} />}
      {entry && <Entry {...props} entry={entry} />}
      {shown &&
        names.map((name, index) => (
          <VariablePlot key={name} {...{ loop, index, showIteration }} series={shown.series} at={view.at} />
        ))}
      {width > 1 && names.length > 0 && (
        <p class="quiet caption">
          Each point stands for {formatCount(width)} iterations, and the band for their range.
        </p>
      )}
    </section>
  );
}

function Entry(props: CardProps & { readonly entry: Focus["loops"][number] }): VNode {
  const { roster, entry } = props;
  const { loop, path, phase, left, mended, edited } = entry;
  // Until Loop Start is through, what `each` sets is that of the iteration before.
  const seen = phase === "began" && roster.hasEach(loop) && !entry.stopped ? undefined : entry.seen;
  const around = roster.nestOf(loop).slice(0, -1);
  const hasEnded = phase === "jumped" || phase === "exited";
  // Of a concurrent loop, only the variables that the body sees are sure to be read.
  const lacksReading =
    ((hasEnded || phase === "output") && !seen) ||
    (hasEnded && !roster.isConcurrent(loop) && !left) ||
    (phase === "failed" && seen && !left);

  return (
    <div class="entry">
      <p class="iteration">
        <b>
          {phase === "empty"
            ? "no iterations"
            : phase === "over"
              ? "over"
              : `iteration ${path.at(-1) ?? "?"}`}
        </b>
        <span class="quiet">
          {around.map((outer, depth) => ` in ${outer} ${path[depth] ?? "?"}`).toReversed()}
        </span>
      </p>
      <p class={`phase ${phase}`}>{explainPhase(roster, entry)}</p>
      <Variables
        {...{ loop, seen, left, mended }}
        canEdit={canEdit(props)}
        after={phase === "failed" ? "at the failure" : "after update"}
      />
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

/** Whether the run would take an edit of this loop's variables. */
function canEdit({ roster, view, isLive, entry: { loop, path } }: Parameters<typeof Entry>[0]): boolean {
  if (!isLive || view.status !== "paused" || view.at !== view.messages) return false;
  const underWay = view.places.filter(({ phase }) => !["exited", "empty", "over"].includes(phase));
  const inside = underWay.filter(
    (each) =>
      path.every((iteration, depth) => iteration === each.path[depth]) &&
      roster.nestOf(each.loop).includes(loop),
  );
  return (
    inside.some((each) => each.loop === loop) &&
    !inside.some((each) => each.loop !== loop && roster.loops.get(each.loop)?.holdsOuter) &&
    !roster.nestOf(loop).some((each) => roster.isConcurrent(each))
  );
}
