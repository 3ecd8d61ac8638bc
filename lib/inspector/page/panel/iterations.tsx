import type { VNode } from "preact";
import { type Listing, type LoopView, PAGE_LENGTH } from "../../protocol.ts";
import { isOver } from "../../trace/is-over.ts";
import { iterationStates } from "../../trace/records.ts";
import { Icon } from "../icon.tsx";
import { Progress } from "../progress.tsx";
import { toneOf } from "../tone.ts";
import { callFacts, counted, formatCount, labelOf, sentence } from "../wording.ts";
import type { CardProps } from "./card-props.ts";
import { IterationGrid, IterationList } from "./iteration-list.tsx";

const orders = {
  "": "In order",
  ms: "Slowest first",
  retries: "Most retried first",
  cost: "Costliest first",
};
const states = iterationStates.toSorted((a, b) => Number(isOver(b)) - Number(isOver(a)));

/** Such as "38 of 40 done". */
export function headlineOf({ counts, total, first = 0 }: LoopView): string {
  const done = formatCount(counts.done ?? 0);
  if (total === undefined) return `${done} done${first > 0 ? " since the resume" : ""}`;
  return `${done} of ${formatCount(total - first)} done${first > 0 ? " since the resume" : ""}`;
}

/** All of a loop's iterations, as they are now. */
export function Iterations(props: CardProps & { readonly shown: LoopView }): VNode {
  const { roster, view, shown, listings, list } = props;
  const { loop, counts, total = 0, first = 0, page, from, matches, notable, retried, unlisted } = shown;
  const listing = listings.find((each) => each.loop === loop) ?? { loop };
  const { only, by } = listing;
  const parts = states.map((state) => ({ state, tone: toneOf(state), count: counts[state] ?? 0 }));
  const begun = parts.reduce((sum, { count }) => sum + count, 0);
  const toCome = Math.max(0, total - first - begun);
  const length = only || by ? PAGE_LENGTH.list : PAGE_LENGTH.grid;
  const work = view.work.filter(({ operator }) => roster.nestOf(operator).includes(loop));
  const sumOf = (name: "made" | "reused" | "cost"): number => work.reduce((sum, each) => sum + each[name], 0);

  const chip = (kind: NonNullable<Listing["only"]>, tone: string, count: number): VNode | false =>
    (count > 0 || only === kind) && (
      <button
        key={kind}
        class={`tone-${tone}`}
        aria-pressed={only === kind}
        onClick={() => list({ loop, by, only: only === kind ? undefined : kind })}
      >
        {formatCount(count)} {kind === "retried" ? kind : labelOf(kind)}
      </button>
    );
  const turn = (icon: "previous" | "next", to: number): VNode => (
    <button
      class="plain"
      aria-label={`The ${icon} iterations`}
      disabled={to <= -length || to >= matches}
      onClick={() => list({ ...listing, from: Math.max(0, to) })}
    >
      <Icon name={icon} />
    </button>
  );

  return (
    <>
      <Progress
        label={`Progress of ${loop}`}
        parts={parts}
        value={(counts.done ?? 0) + (counts.skipped ?? 0)}
        total={begun + toCome}
      />
      <div class="counts">
        {parts.map(({ state, tone, count }) => chip(state, tone, count))}
        {chip("retried", "idle", retried)}
        {toCome > 0 && <span class="quiet">{formatCount(toCome)} not begun</span>}
      </div>
      {only || by ? <IterationList {...props} records={page} /> : <IterationGrid {...props} records={page} />}
      {!only && !by && <IterationList {...props} records={notable} />}
      <div class="pages">
        <select
          aria-label={`Order of ${loop}`}
          value={by ?? ""}
          onChange={({ currentTarget }) =>
            list({ loop, only, by: (currentTarget.value || undefined) as Listing["by"] })
          }
        >
          {Object.entries(orders).map(([value, label]) => (
            <option key={value} value={value}>
              {label}
            </option>
          ))}
        </select>
        <span class="spacer" />
        {matches > length && (
          <>
            <span class="quiet">
              {formatCount(from + 1)}–{formatCount(from + page.length)} of {formatCount(matches)}
            </span>
            {turn("previous", from - length)}
            {turn("next", from + length)}
          </>
        )}
      </div>
      <p class="quiet caption">
        {sentence([
          ...callFacts({ made: sumOf("made"), reused: sumOf("reused"), cost: sumOf("cost") }),
          unlisted > 0 && `${counted(unlisted, "iteration")} counted but no longer listed`,
        ])}
      </p>
    </>
  );
}
