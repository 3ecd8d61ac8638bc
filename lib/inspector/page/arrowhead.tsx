import type { VNode } from "preact";

export function Arrowhead({ id }: { readonly id: string }): VNode {
  return (
    <marker
      id={id}
      viewBox="0 0 8 8"
      refX={7}
      refY={4}
      markerWidth={7}
      markerHeight={7}
      markerUnits="userSpaceOnUse"
      orient="auto"
    >
      <path d="M0,0L8,4L0,8z" />
    </marker>
  );
}
