import type { VNode } from "preact";

const LEAST_HEIGHT = 110;

/** Dragging it shares the height out between the graph and the timeline. */
export function Splitter(): VNode {
  return (
    <div
      class="splitter"
      onPointerDown={({ currentTarget, pointerId }) => currentTarget.setPointerCapture(pointerId)}
      onPointerMove={({ currentTarget, pointerId, clientY }) => {
        const stage = currentTarget.parentElement;
        if (!stage || !currentTarget.hasPointerCapture(pointerId)) return;
        const { bottom, height } = stage.getBoundingClientRect();
        const wanted = Math.min(Math.max(bottom - clientY, LEAST_HEIGHT), height - LEAST_HEIGHT);
        stage.style.setProperty("--timeline-height", `${wanted}px`);
      }}
    />
  );
}
