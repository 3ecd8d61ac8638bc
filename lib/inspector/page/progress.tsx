import type { VNode } from "preact";

interface Props {
  readonly label: string;
  readonly parts: readonly { readonly tone: string; readonly count: number }[];
  readonly value: number;
  readonly total: number;
}

export function Progress({ label, parts, value, total }: Props): VNode {
  return (
    <div class="progress" role="progressbar" aria-label={label} aria-valuenow={value} aria-valuemax={total}>
      {parts.map(
        ({ tone, count }, at) =>
          count > 0 && (
            <span key={at} class={`tone-${tone}`} style={{ width: `${(100 * count) / (total || count)}%` }} />
          ),
      )}
    </div>
  );
}
