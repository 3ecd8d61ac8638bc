import type { Box } from "../layout-engine.ts";

interface Point {
  readonly x: number;
  readonly y: number;
}

const [INSET, CLEARANCE] = [40, 7];

/** From Loop End's region, along the top of the loop, to Loop Start's. It goes around the `boxes` in its way. */
export function routeJump(loop: Box, start: Box, end: Box, boxes: readonly Box[]): Point[] {
  const y = loop.y + 35;
  const above = boxes.filter((box) => box.y > loop.y && box.y + box.height <= end.y);
  const blocks = (box: Box, x: number): boolean => box.x - CLEARANCE < x && x < box.x + box.width + CLEARANCE;
  const along = (x: number): Point[] => [
    { x, y },
    { x: start.x + INSET, y },
    { x: start.x + INSET, y: start.y - 1 },
  ];

  const right = end.x + end.width;
  if (!above.some((box) => blocks(box, right - INSET)))
    return [{ x: right - INSET, y: end.y }, ...along(right - INSET)];
  let x = right + CLEARANCE;
  for (const box of above.toSorted((a, b) => a.x - b.x))
    if (blocks(box, x)) x = box.x + box.width + CLEARANCE;
  return [{ x: right, y: end.y + 12 }, { x, y: end.y + 12 }, ...along(x)];
}
