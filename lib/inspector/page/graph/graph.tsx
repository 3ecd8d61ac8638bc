import type { VNode } from "preact";
import { useRef } from "preact/hooks";
import type { Roster } from "../roster.ts";
import { Icon } from "../icon.tsx";
import { lookOf } from "../tone.ts";
import { useLayout } from "../use-layout.ts";
import { formatCount } from "../wording.ts";
import { Drawing } from "./drawing.tsx";
import { layOutWorkflow } from "./lay-out-workflow.ts";
import type { Scene } from "./shapes.tsx";
import { useCamera } from "./use-camera.ts";

/** Below this scale the small print cannot be read, and gives its room to the names. */
const FAR = 0.6;
/** A press that moves fewer pixels than this is a click. */
const SLACK = 4;

interface Props extends Omit<Scene, "focus"> {
  readonly roster: Roster;
  /** The message that the graph is shown at, unless it is the latest. */
  readonly past: number | undefined;
}

export function Graph({ roster, past, ...scene }: Props): VNode {
  const frame = useRef<HTMLElement>(null);
  const dragged = useRef(0);
  const outcome = useLayout(roster.workflow, layOutWorkflow);
  const layout = outcome instanceof Error ? undefined : outcome;
  const { x, y, scale, fit, focus, pan, zoom } = useCamera(frame, layout);
  const { moment, selection, select } = scene;
  const controller = lookOf(roster.actors.slice(0, 1), moment);

  return (
    <section class="graph" aria-label="Workflow" ref={frame}>
      <svg
        class={scale < FAR ? "canvas far" : "canvas"}
        onPointerDown={() => (dragged.current = 0)}
        onPointerMove={({ buttons, movementX, movementY, currentTarget, pointerId }) => {
          if (buttons !== 1) return;
          dragged.current += Math.hypot(movementX, movementY);
          if (dragged.current < SLACK) return;
          currentTarget.setPointerCapture(pointerId);
          pan(movementX, movementY);
        }}
        onClick={({ target, currentTarget }) =>
          target === currentTarget && dragged.current < SLACK && select(undefined)
        }
        onWheel={(event) => {
          event.preventDefault();
          const { left, top } = event.currentTarget.getBoundingClientRect();
          zoom(Math.exp(-event.deltaY / 400), { x: event.clientX - left, y: event.clientY - top });
        }}
      >
        <g transform={`translate(${x},${y}) scale(${scale})`}>
          {layout && <Drawing roster={roster} layout={layout} focus={focus} {...scene} />}
        </g>
      </svg>
      {!layout && (
        <p class="empty">{outcome instanceof Error ? `No layout: ${outcome.message}` : "Laying out…"}</p>
      )}
      <button
        class={`controller tone-${controller.tone} ${selection?.kind === "controller" ? "selected" : ""}`}
        aria-label="controller"
        data-state={controller.state}
        onClick={() => select({ kind: "controller", id: "" })}
      >
        <b>controller</b>
        <span class="state-label">{controller.label}</span>
      </button>
      {past !== undefined && <p class="past badge tone-paused">as of message {formatCount(past)}</p>}
      <div class="zoom">
        <button aria-label="Zoom out" onClick={() => zoom(1 / 1.4)}>
          <Icon name="minus" />
        </button>
        <button aria-label="Zoom in" onClick={() => zoom(1.4)}>
          <Icon name="plus" />
        </button>
        <button aria-label="Fit the graph" onClick={fit}>
          <Icon name="fit" />
        </button>
      </div>
      <ul class="legend">
        <li class="materialized">materialized link</li>
        <li class="pipelined">pipelined link</li>
        <li class="jump">jump back, not a link</li>
        {scale < FAR && <li>Double-click a box to zoom in on it</li>}
      </ul>
    </section>
  );
}
