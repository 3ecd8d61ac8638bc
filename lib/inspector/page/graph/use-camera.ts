import type { RefObject } from "preact";
import type { Box, Point } from "../layout-engine.ts";
import { useKept } from "../use-kept.ts";
import { type Size, useSize } from "../use-size.ts";

const margin = { sides: 14, top: 48, bottom: 36 };
const scales = { least: 0.05, legible: 0.75, fitting: 1.25, most: 3 };

interface Position extends Point {
  readonly scale: number;
}

export interface Camera extends Position {
  readonly fit: () => void;
  readonly zoomTo: (box: Box) => void;
  /** Moves no more than it takes to have the box in sight, and legible. */
  readonly reveal: (box: Box) => void;
  readonly reset: () => void;
  readonly pan: (x: number, y: number) => void;
  /** Keeps a point of the screen, by default its middle, where it is. */
  readonly zoom: (factor: number, around?: Point) => void;
}

/** Until the user moves it, it shows the whole of the content, or its `first` box if the whole would be illegible. */
export function useCamera(
  frame: RefObject<Element | null>,
  content: Size | undefined,
  first: Box | undefined,
): Camera {
  const size = useSize(frame);
  const [moved, setMoved] = useKept<Position | undefined>("camera", undefined);
  const whole = fitting(size, { x: 0, y: 0, ...(content ?? size) });
  const fitted = first && whole.scale < scales.legible ? revealing(size, whole, first) : whole;
  return {
    ...(moved ?? fitted),
    reset: () => setMoved(undefined),
    fit: () => setMoved(whole.scale < scales.legible ? whole : undefined),
    zoomTo: (box) => setMoved(fitting(size, box)),
    reveal: (box) =>
      setMoved((now) => {
        const [from, to] = [now ?? fitted, revealing(size, now ?? fitted, box)];
        return to.x === from.x && to.y === from.y ? now : to;
      }),
    pan: (x, y) => setMoved((now = fitted) => ({ ...now, x: now.x + x, y: now.y + y })),
    zoom: (factor, { x, y } = { x: size.width / 2, y: size.height / 2 }) =>
      setMoved((now = fitted) => {
        const scale = Math.min(scales.most, Math.max(scales.least, now.scale * factor));
        const ratio = scale / now.scale;
        return { scale, x: x - (x - now.x) * ratio, y: y - (y - now.y) * ratio };
      }),
  };
}

function fitting(frame: Size, { x, y, width, height }: Box): Position {
  const room = { width: frame.width - 2 * margin.sides, height: frame.height - margin.top - margin.bottom };
  const scale = Math.max(
    scales.least,
    Math.min(scales.fitting, room.width / (width || 1), room.height / (height || 1)),
  );
  return {
    scale,
    x: (frame.width - width * scale) / 2 - x * scale,
    y: margin.top + (room.height - height * scale) / 2 - y * scale,
  };
}

function revealing(frame: Size, from: Position, box: Box): Position {
  const scale = Math.max(from.scale, scales.legible);
  /** Along one axis. Of a box that is too large, the start is shown. */
  function along(offset: number, start: number, length: number, least: number, most: number): number {
    const centred = (least + most - length * scale) / 2 - start * scale;
    const wanted = scale === from.scale ? offset : centred;
    return Math.max(least - start * scale, Math.min(wanted, most - (start + length) * scale));
  }
  const x = along(from.x, box.x, box.width, margin.sides, frame.width - margin.sides);
  return {
    scale,
    x: scale === from.scale ? x : Math.min(x, margin.sides),
    y: along(from.y, box.y, box.height, margin.top, frame.height - margin.bottom),
  };
}
