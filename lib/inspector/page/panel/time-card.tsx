import type { VNode } from "preact";
import { formatDuration, formatPath } from "../wording.ts";
import type { CardProps } from "./card-props.ts";

const MOST_OPERATORS = 12;
const MOST_ITERATIONS = 5;

/** Where the time goes: each operator's share, and each loop's slowest iterations. */
export function TimeCard({ roster, view, select, showIteration }: CardProps): VNode {
  const times = view.work.filter(({ ms }) => ms > 0).toSorted((a, b) => b.ms - a.ms);
  const total = times.reduce((sum, { ms }) => sum + ms, 0);
  const others = times.slice(MOST_OPERATORS);
  if (total === 0) return <p class="quiet card">No times are recorded.</p>;
  return (
    <>
      <section class="card" aria-label="Time by operator">
        <h3>
          In operators <span class="quiet">{formatDuration(total)}</span>
        </h3>
        <ul class="choices">
          {times.slice(0, MOST_OPERATORS).map(({ operator: id, ms }) => (
            <li key={id}>
              <button
                class="bar"
                style={{ "--share": ms / total }}
                title={id}
                onClick={() => select({ kind: "operator", id })}
              >
                <span>{roster.shortId(id, 26)}</span>
                <i>{formatDuration(ms)}</i>
                <b>{Math.round((100 * ms) / total)}%</b>
              </button>
            </li>
          ))}
        </ul>
        <p class="quiet caption">
          {others.length > 0 &&
            `${others.length} more took ${formatDuration(others.reduce((sum, { ms }) => sum + ms, 0))}. `}
          Over the whole run, with what a call waits for. Lanes add up.
        </p>
      </section>
      {view.loops.map(
        ({ loop, page: slowest }) =>
          slowest[0]?.ms !== undefined && (
            <section key={loop} class="card" aria-label={`Slowest iterations of ${loop}`}>
              <h3>Slowest iterations of {loop}</h3>
              <ul class="choices">
                {slowest.slice(0, MOST_ITERATIONS).map(
                  ({ path, ms }) =>
                    ms !== undefined && (
                      <li key={path.join()}>
                        <button
                          class="bar"
                          style={{ "--share": ms / (slowest[0]?.ms || 1) }}
                          onClick={() => showIteration({ loop, path })}
                        >
                          <span>iteration {formatPath(path)}</span>
                          <i>{formatDuration(ms)}</i>
                        </button>
                      </li>
                    ),
                )}
              </ul>
            </section>
          ),
      )}
    </>
  );
}
