import type { VNode } from "preact";
import { useEffect, useMemo, useRef } from "preact/hooks";
import { Icon } from "../icon.tsx";
import { lookOf } from "../tone.ts";
import { useKeys } from "../use-keys.ts";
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
const PAN = 60;

interface Props extends Omit<Scene, "zoomTo" | "reveal"> {
  /** The message that the graph is shown at, unless it is the latest. */
  readonly past: number | undefined;
  readonly isOutlined: boolean;
  readonly toggleOutline: () => void;
}

export function Graph({ past, isOutlined, toggleOutline, ...scene }: Props): VNode {
  const { roster, moment, selection, select, folded } = scene;
  const { workflow } = roster;
  const frame = useRef<HTMLElement>(null);
  const dragged = useRef(0);
  const outcome = useLayout(
    useMemo(() => ({ workflow, folded }), [workflow, folded]),
    layOutWorkflow,
  );
  const layout = outcome instanceof Error ? undefined : outcome;
  const camera = useCamera(frame, layout, layout?.operators.get(workflow.regions[0]?.operators[0] ?? ""));
  const { x, y, scale, fit, zoomTo, reveal, pan, zoom } = camera;
  const controller = lookOf(roster.actors.slice(0, 1), moment);

  const boxes = {
    operator: layout?.operators,
    port: layout?.operators,
    region: layout?.regions,
    loop: layout?.loops,
  };
  const selected = selection && boxes[selection.kind as keyof typeof boxes]?.get(selection.id);
  // What a reload finds selected stays where the user left it.
  const shown = useRef({ selection, folded });
  useEffect(() => {
    if (!layout) return;
    if (shown.current.folded !== folded) camera.reset();
    const isNew = shown.current.selection !== selection || shown.current.folded !== folded;
    // What was clicked is in sight.
    if (
      selected &&
      isNew &&
      (shown.current.folded !== folded || !frame.current?.contains(document.activeElement))
    )
      reveal(selected);
    shown.current = { selection, folded };
  }, [selection, layout]);
  useKeys({
    "Shift+ArrowLeft": () => pan(PAN, 0),
    "Shift+ArrowRight": () => pan(-PAN, 0),
    "Shift+ArrowUp": () => pan(0, PAN),
    "Shift+ArrowDown": () => pan(0, -PAN),
    "+": () => zoom(1.4),
    "=": () => zoom(1.4),
    "-": () => zoom(1 / 1.4),
    "0": fit,
  });

  return (
    <section class="graph" aria-label="Workflow" tabindex={-1} ref={frame}>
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
          {layout && <Drawing {...{ layout, zoomTo, reveal }} {...scene} />}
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
        <button
          aria-label="Outline"
          title="Find an operator (/)"
          aria-pressed={isOutlined}
          onClick={toggleOutline}
        >
          <Icon name="outline" />
        </button>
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
