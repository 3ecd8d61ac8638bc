import type { VNode } from "preact";
import type { TracedFailure } from "../../trace/records.ts";
import type { Operator } from "../roster.ts";

interface Props {
  readonly operators: readonly Operator[];
  readonly failure: TracedFailure | undefined;
}

/** Snippets and properties, with the line that failed marked. */
export function Definition({ operators, failure }: Props): VNode | null {
  if (operators.every(({ snippets, properties }) => snippets.length + properties.length === 0)) return null;
  return (
    <section class="card" aria-label="Definition">
      <h3>Definition</h3>
      <dl class="definition">
        {operators.flatMap(({ id, snippets, properties }) =>
          [...snippets, ...properties].map(({ name, text }) => {
            const failed = failure?.operator === id && failure.snippet === name ? failure.line : undefined;
            return (
              <div key={JSON.stringify([id, name])}>
                <dt>{name}</dt>
                <dd>
                  {text.split(/\r\n?|\n/).map((line, at) => (
                    <code key={at} class={at + 1 === failed ? "failed-line" : undefined}>
                      {line}
                    </code>
                  ))}
                </dd>
              </div>
            );
          }),
        )}
      </dl>
    </section>
  );
}
