// Sketches name their inputs by how far back they are, so whatever shrinking cuts away, the rest is still valid.
import * as fc from "fast-check";
import {
  forms,
  type Loop,
  manners,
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
    | { kind: Operation["kind"]; policy: Pick<Operation, "attempts" | "manner" | "guarded" | "limited"> }
    | { kind: "source"; rows: Row[] }
    | { kind: "loop"; form: Loop["form"]; body: Sketch[]; endBack: number; flags: Flags }
  );
type Flags = {
  plain: boolean;
  last: boolean;
  twoInputs: boolean;
  skips: boolean;
  capped: boolean;
  fails: boolean;
};

const mostly = <T>(usual: T, other: fc.Arbitrary<T>, weight = 2) =>
  fc.oneof(
    { withCrossShrink: true },
    { arbitrary: fc.constant(usual), weight },
    { arbitrary: other, weight: 1 },
  );
const seldom = mostly(false, fc.constant(true), 3);

const rarely = mostly(false, fc.constant(true), 7);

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
  kind: fc.constantFrom(
    ...operationKinds.filter((kind) => kind !== "failures"),
    "map",
    "union",
    "change",
    "flaky",
    "flaky",
  ),
  policy: fc.record({
    attempts: fc.integer({ min: 1, max: 3 }),
    manner: fc.constantFrom(...manners),
    guarded: rarely,
    limited: rarely,
  }),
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
    flags: fc.record({
      plain: fc.boolean(),
      last: seldom,
      twoInputs: seldom,
      skips: mostly(false, fc.constant(true)),
      capped: rarely,
      fails: seldom,
    }),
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
  inSkipping: boolean;
}

const pick = (ids: string[], back: number) => ids.at(-1 - (back % ids.length))!;

function resolve(sketches: Sketch[]): Program {
  const outputs: string[] = [];
  let count = 0;

  function block(sketches: Sketch[], level: Level): Step[] {
    return sketches.flatMap((sketch) => {
      const step = stepOf(sketch, `${sketch.initial}${count++}`, level);
      level.own.push(resultOf(step));
      // Some top-level results are left unlisted, so that their documents have to be released.
      const isLast = level.depth === 0 && sketch === sketches.at(-1);
      if (sketch.listed || isLast || (level.depth === 0 && sketch.n % 2 === 1)) outputs.push(resultOf(step));
      if (step.kind !== "loop") return [step];
      if (sketch.listed && sketch.n % 2 === 0) outputs.push(step.id);
      if (!step.skips || sketch.otherBack % 2 === 0) return [step];
      const policy = { attempts: 1, manner: manners[0], guarded: false, limited: false };
      const failures = stepOf(
        { ...sketch, kind: "failures", back: 0, policy },
        `${sketch.initial}${count++}`,
        level,
      );
      level.own.splice(-1, 0, failures.id);
      outputs.push(failures.id);
      return [step, failures];
    });
  }

  function stepOf(sketch: Sketch, id: string, level: Level): Step {
    if (sketch.kind === "source") return { kind: "source", id, rows: sketch.rows };
    if (sketch.kind === "loop") return loopOf(sketch, id, level);
    const { n, width, back, otherBack } = sketch;
    const barred = ["change", "score"].includes(sketch.kind)
      ? !level.loop?.variable
      : sketch.kind === "accumulate" && (level.inLanes || level.inSkipping);
    const kind = barred ? "split" : sketch.kind;
    const inputs = [pick(level.own, back)];
    if (kind === "union" || kind === "script" || kind === "join") {
      inputs.splice(n % 3 === 0 ? 0 : 1, 0, pick([...level.outer, ...level.own], otherBack));
    }
    const own = level.loop?.variable;
    const variable = own && (n % 2 === 0 ? own : kind === "flaky" ? undefined : "a");
    const workers = kind === "map" || kind === "filter" ? width : 1;
    const policy = { ...sketch.policy };
    // Where nothing skips, most of them get through in the end, or few runs would.
    if (!level.inSkipping && n < 11) {
      policy.attempts = 4;
      if (policy.manner === "for good") policy.manner = "after rows";
    }
    if (["flaky", "join", "ask", "failures"].includes(kind)) policy.guarded = false;
    if (["join", "ask", "failures"].includes(kind)) policy.limited = false;
    return { kind, id, inputs, n, workers, reach: level.reach, variable, ...policy };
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
      inSkipping: level.inSkipping || flags.skips,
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
      skips: flags.skips,
      maxFailures: flags.skips && flags.capped ? sketch.n % 2 : undefined,
      failsIn: variable && flags.fails && (level.inSkipping || sketch.n === 10) ? sketch.n % 3 : undefined,
      reach: level.reach,
    };
  }

  const steps = block(sketches, {
    own: [],
    outer: [],
    reach: [],
    depth: 0,
    inLanes: false,
    inSkipping: false,
  });
  return { steps, outputs };
}

const resultOf = (step: Step) => (step.kind === "loop" ? step.end : step.id);
