import type { StampedState } from "../../../actors/messages.ts";
import { skipsOf, stampOf, statesPassedOn, type Timeline } from "../timeline.ts";

/** After a skip, Loop End lets out the states that its Loop Start let in, and the next iteration is the next. */
export function* balanceAfterSkip({ sets }: Timeline): Iterable<string> {
  for (const set of sets) {
    for (const { start, end } of skipsOf(set)) {
      if (!end.completed) continue;
      const around = (statesPassedOn(start)[0] ?? []).filter(({ loop_counter }) => loop_counter > 0);
      const [due, passed] = [listed(around, -1), listed(end.written ?? [], 0)];
      if (end.plan.output && passed !== due)
        yield `after a skip, ${end.actor} passed on [${passed}], not [${due}]`;

      const skipped = stampOf(start)?.content.iteration;
      const next = set.runs[set.runs.indexOf(end.region) + 1]?.reentry;
      // A lane takes whichever iteration of its own loop no other lane has.
      const anyMayCome = set.prefix !== "" && start.region.position === 0;
      const follows = anyMayCome || next?.content.iteration === (skipped ?? NaN) + 1;
      if (next && (next.loop_start_id !== start.plan.id || !follows))
        yield `after iteration ${skipped} of ${JSON.stringify(start.plan.id)} was skipped came ${listed([next], 0)}`;
    }
  }
}

function listed(states: readonly StampedState[], shift: number): string {
  return states
    .map(
      ({ loop_start_id: loop, content, loop_counter }) =>
        `${loop} #${content.iteration} at ${loop_counter + shift}`,
    )
    .join(", ");
}
