import type { VNode } from "preact";
import { Arrowhead } from "../arrowhead.tsx";
import { roundedPath } from "../layout-engine.ts";
import type { WorkflowLayout } from "./lay-out-workflow.ts";
import { Jump, LoopShape, OperatorShape, PortShape, RegionShape, type Scene } from "./shapes.tsx";

export function Drawing({ layout, ...scene }: Scene & { layout: WorkflowLayout }): VNode {
  const { roster } = scene;
  const { regions, links, loops } = roster.workflow;
  const regionAround = (operator: string) =>
    layout.regions.get(regions.find(({ operators }) => operators.includes(operator))?.id ?? "");
  const boxes = [...layout.regions.values(), ...layout.loops.values()];
  const jumping = scene.focus.loops.filter(({ phase }) => phase === "jumped");

  return (
    <>
      <Arrowhead id="link-arrow" />
      <Arrowhead id="jump-arrow" />
      {[...layout.loops].map(([id, box]) => (
        <LoopShape key={id} id={id} box={box} {...scene} />
      ))}
      {[...layout.regions].map(([id, box]) => (
        <RegionShape key={id} id={id} box={box} actors={roster.coordinatorsOf(id)} {...scene} />
      ))}
      {links.map(
        ({ materialized }, at) =>
          layout.links[at]?.length !== 0 && (
            <path
              key={at}
              class={`link ${materialized ? "materialized" : "pipelined"}`}
              d={roundedPath(layout.links[at] ?? [], 6)}
              marker-end="url(#link-arrow)"
            />
          ),
      )}
      {loops.map(({ start: id, end: endId }) => {
        const [loop, start, end] = [layout.loops.get(id), regionAround(id), regionAround(endId)];
        const isTaken = jumping.some((each) => each.loop === id);
        return loop && start && end && <Jump key={id} {...{ loop, start, end, boxes, isTaken }} />;
      })}
      {[...layout.operators].map(([id, box]) => (
        <g key={id}>
          <OperatorShape id={id} box={box} actors={roster.workersOf(id)} {...scene} />
          <PortShape
            id={id}
            box={box}
            port={scene.focus.ports.find(({ operator }) => operator === id)}
            {...scene}
          />
        </g>
      ))}
    </>
  );
}
