import type { RefObject } from "preact";
import { useState } from "preact/hooks";
import type { Box, Point } from "../layout-engine.ts";
import { type Size, useSize } from "../use-size.ts";

const margin = { sides: 14, top: 48, bottom: 36 };
const scales = { least: 0.05, fitting: 1.25, most: 3 };

interface Position extends Point {
  readonly scale: number;
}

export interface Camera extends Position {
  readonly fit: () => void;
  readonly focus: (box: Box) => void;
  readonly pan: (x: number, y: number) => void;
  /** Keeps a point of the screen, by default its middle, where it is. */
  readonly zoom: (factor: number, around?: Point) => void;
}

/** Shows the whole of the content, until the user moves it. */
export function useCamera(frame: RefObject<Element | null>, content: Size | undefined): Camera {
  const size = useSize(frame);
  const [moved, setMoved] = useState<Position>();
  const fitted = fitting(size, { x: 0, y: 0, ...(content ?? size) });
  return {
    ...(moved ?? fitted),
    fit: () => setMoved(undefined),
    focus: (box) => setMoved(fitting(size, box)),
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
