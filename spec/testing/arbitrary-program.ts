// Sketches name their inputs by how far back they are, so whatever shrinking cuts away, the rest is still valid.
import * as fc from "fast-check";
import {
  forms,
  type Loop,
  type Operation,
  operationKinds,
  type Program,
  type Row,
  type Step,
} from "./program.ts";

export const MAX_DEPTH = 5;

type Common = { initial: string; back: number; otherBack: number; n: number; listed: boolean; width: number };
type Sketch = Common &
  (
    | { kind: Operation["kind"] }
    | { kind: "source"; rows: Row[] }
    | { kind: "loop"; form: Loop["form"]; body: Sketch[]; endBack: number; flags: Flags }
  );
type Flags = { plain: boolean; last: boolean; twoInputs: boolean };

const mostly = <T>(usual: T, other: fc.Arbitrary<T>, weight = 2) =>
  fc.oneof(
    { withCrossShrink: true },
    { arbitrary: fc.constant(usual), weight },
    { arbitrary: other, weight: 1 },
  );
const seldom = mostly(false, fc.constant(true), 3);

const common = {
  // Ids decide the order of operators that are free to run in any.
  initial: fc.constantFrom("a", "m", "z"),
  back: mostly(0, fc.nat(4)),
  otherBack: fc.nat(9),
  n: fc.nat(11),
  listed: seldom,
  width: mostly(1, fc.integer({ min: 2, max: 3 })),
};
const row = fc.record({ k: fc.nat(2), v: fc.nat(9) }, { noNullPrototype: true });
const rows = mostly(undefined, fc.constant([]), 15).chain((none) =>
  none ? fc.constant<Row[]>([]) : fc.array(row, { minLength: 1, maxLength: 4 }),
);
const source = fc.record({ ...common, kind: fc.constant("source" as const), rows });
const operation = fc.record({
  ...common,
  kind: fc.constantFrom(...operationKinds, "map", "union", "change"),
});

function body(depth: number): fc.Arbitrary<Sketch[]> {
  const shallow = fc.array(operation, { maxLength: 3 });
  if (depth === MAX_DEPTH) return shallow;
  const inner = loop(depth + 1);
  const few = fc.array(operation, { maxLength: depth < 3 ? 2 : 1 });
  const sibling = mostly<Sketch[]>([], fc.tuple(inner), 5);
  const nested = fc.tuple(few, inner, sibling, few).map(([a, b, c, d]) => [...a, b, ...c, ...d]);
  return fc.oneof(
    { withCrossShrink: true },
    { arbitrary: shallow, weight: 2 },
    { arbitrary: nested, weight: 3 },
  );
}

function loop(depth: number): fc.Arbitrary<Sketch> {
  return fc.record({
    ...common,
    kind: fc.constant("loop" as const),
    form: fc.constantFrom(...forms),
    body: body(depth),
    endBack: mostly(0, fc.nat(3), 3),
    flags: fc.record({ plain: fc.boolean(), last: seldom, twoInputs: seldom }),
  });
}

const top = fc.oneof(
  { withCrossShrink: true },
  { arbitrary: operation, weight: 3 },
  { arbitrary: source, weight: 1 },
  { arbitrary: loop(1), weight: 4 },
);

export const arbitraryProgram: fc.Arbitrary<Program> = fc
  .tuple(source, fc.array(top, { minLength: 1, maxLength: 4 }))
  .map(([first, rest]) => resolve([first, ...rest]));

interface Level {
  /** What a step can read and still be in this loop. */
  own: string[];
  /** What it can read as a side input. */
  outer: string[];
  reach: string[];
  loop?: Pick<Loop, "variable">;
  depth: number;
  inLanes: boolean;
}

const pick = (ids: string[], back: number) => ids.at(-1 - (back % ids.length))!;

function resolve(sketches: Sketch[]): Program {
  const outputs: string[] = [];
  let count = 0;

  function block(sketches: Sketch[], level: Level): Step[] {
    return sketches.map((sketch) => {
      const step = stepOf(sketch, `${sketch.initial}${count++}`, level);
      const result = step.kind === "loop" ? step.end : step.id;
      level.own.push(result);
      if (level.depth === 0 || sketch.listed) outputs.push(result);
      if (step.kind === "loop" && sketch.listed && sketch.n % 2 === 0) outputs.push(step.id);
      return step;
    });
  }

  function stepOf(sketch: Sketch, id: string, level: Level): Step {
    if (sketch.kind === "source") return { kind: "source", id, rows: sketch.rows };
    if (sketch.kind === "loop") return loopOf(sketch, id, level);
    const { n, width, back, otherBack } = sketch;
    const barred =
      sketch.kind === "change" ? !level.loop?.variable : sketch.kind === "accumulate" && level.inLanes;
    const kind = barred ? "split" : sketch.kind;
    const inputs = [pick(level.own, back)];
    if (kind === "union" || kind === "script" || kind === "join") {
      inputs.splice(n % 3 === 0 ? 0 : 1, 0, pick([...level.outer, ...level.own], otherBack));
    }
    const variable = (n % 2 === 0 && level.loop?.variable) || "a";
    const workers = kind === "map" || kind === "filter" ? width : 1;
    return { kind, id, inputs, n, workers, reach: level.reach, variable };
  }

  function loopOf(sketch: Sketch & { kind: "loop" }, id: string, level: Level): Loop {
    const { form, flags } = sketch;
    const plain = flags.plain && (form === "chunks" || form === "groups" || form === "times");
    const variable = plain ? undefined : `c${level.depth}`;
    const concurrency = plain && sketch.otherBack % 3 > 0 ? 1 + (sketch.otherBack % 3) : 1;
    const reach = [...new Set([...level.reach, "i", ...(form === "groups" ? ['key["k"]'] : [])])];
    const inside: Level = {
      own: [id],
      outer: [...level.outer, ...level.own],
      reach: variable ? [...new Set([...reach, "a", variable])] : reach,
      loop: { variable },
      depth: level.depth + 1,
      inLanes: level.inLanes || concurrency > 1,
    };
    const input = pick(level.own, sketch.back);
    const body = block(sketch.body, inside);
    const endInputs = [pick(inside.own, sketch.endBack)];
    if (flags.twoInputs) endInputs.push(pick([...inside.outer, ...inside.own], sketch.otherBack));
    const n = form === "times" && sketch.n === 11 ? 0 : [1, 2, 2, 3, 2, 1][sketch.n % 6]!;
    const collect = flags.last ? "last" : "all";
    const end = `${id}.end`;
    return {
      kind: "loop",
      id,
      end,
      input,
      endInputs,
      body,
      form,
      n,
      variable,
      concurrency,
      collect,
      reach: level.reach,
    };
  }

  const steps = block(sketches, { own: [], outer: [], reach: [], depth: 0, inLanes: false });
  // Some top-level results are left unlisted, so that their documents have to be released.
  const last = outputs.at(-1);
  const unlisted = new Set(
    steps.filter((_, at) => !sketches[at]!.listed && sketches[at]!.n % 2 === 0).map(resultOf),
  );
  return { steps, outputs: outputs.filter((id) => id === last || !unlisted.has(id)) };
}

const resultOf = (step: Step) => (step.kind === "loop" ? step.end : step.id);
