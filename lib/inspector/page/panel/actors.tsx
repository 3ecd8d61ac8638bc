import type { VNode } from "preact";
import type { TracedActor } from "../../trace/records.ts";
import type { View } from "../../protocol.ts";
import type { Roster } from "../roster.ts";
import { lookOf, stateOf } from "../tone.ts";
import { Statechart } from "./statechart.tsx";

interface Props {
  readonly roster: Roster;
  readonly moment: View["moment"];
  readonly actors: readonly TracedActor[];
  readonly chosen: string | undefined;
  readonly choose: (actor: string) => void;
}

/** Some actors of one kind with their states, and the statechart of one of them. */
export function Actors({ roster, moment, actors, chosen, choose }: Props): VNode {
  const shown =
    actors.find(({ id }) => id === chosen) ?? actors.find(({ id }) => moment.failed[id]) ?? actors[0];
  if (!shown)
    return <p class="quiet card">Its actors are in lanes that have not started, or are on other threads.</p>;
  const chart = roster.workflow.statecharts[shown.kind];
  const seeming = stateOf(shown.id, moment);
  // A coordinator has no state for a pause.
  const current = chart.states.some(({ name }) => name === seeming) ? seeming : moment.states[shown.id];
  return (
    <section class="card">
      <h3>Statechart</h3>
      <div class="actor-list">
        {actors
          .toSorted((a, b) => Number(b.id in moment.failed) - Number(a.id in moment.failed))
          .map((actor) => {
            const { label, tone } = lookOf([actor], moment);
            return (
              <button
                key={actor.id}
                class={`tone-${tone}`}
                aria-pressed={actor === shown}
                onClick={() => choose(actor.id)}
              >
                <code>{actor.id}</code>
                <span class="state-label">{label}</span>
              </button>
            );
          })}
      </div>
      <Statechart chart={chart} current={current} />
    </section>
  );
}
