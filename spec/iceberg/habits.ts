// Generated workflows with the habits of everyday code: changes in place, aliases, files as state, odd keys.
import * as fc from "fast-check";
import type { Workflow } from "../../lib/index.ts";

/** What `initialization` binds, what changes it, and an expression that shows it. `$` is the loop's own suffix. */
type Habit = readonly [bind: string, change: string, show: string];

const javascript: Habit[] = [
  ["total$ = 0.5", "total$ += i * 1.5", "total$"],
  ["log$ = []", "log$.push(i)", "log$"],
  ["all$ = { open: [] }; open$ = all$.open", "open$.push(i)", "all$"],
  ["seen$ = new Map([[1, new Set()]]); set$ = seen$.get(1)", "set$.add(i)", "[...seen$.get(1)]"],
  ["p$ = new Float64Array(4); w$ = p$.subarray(0, 2)", "p$[0] += 1", "[...w$]"],
  ["day$ = new Date(0)", "day$.setUTCDate(day$.getUTCDate() + 1)", "day$"],
  ["queue$ = [3, 1, 2]", "queue$.sort(); queue$.push(queue$.shift() * 2)", "queue$"],
  ["best$ = null; rows$ = []", "rows$.push({ i }); best$ ??= rows$[0]; best$.i += 1", "rows$"],
  ["half$ = (x) => x / 2; h$ = 8", "h$ = half$(h$)", "h$"],
];

const python: Habit[] = [
  ["total$ = 0.0", "total$ += i", "total$"],
  ["log$ = []", "log$.append(i)", "log$"],
  ["all$ = {'open': []}\nopen$ = all$['open']", "open$.append(i)", "all$"],
  ["import random\nrng$ = random.Random(1)\nr$ = 0", "r$ = rng$.randrange(100)", "r$"],
  ["import collections\nseen$ = collections.Counter()", "seen$[i % 2] += 1.0", "dict(seen$)"],
  ["import datetime\nday$ = datetime.date(2026, 1, 30)", "day$ += datetime.timedelta(1)", "day$"],
  ["root$ = 0", "if i == 0:\n    import math as math$\nroot$ += math$.sqrt(i)", "root$"],
  ["d$ = 1", "if i == 0:\n    def twice$(x): return 2 * x\nd$ = twice$(d$)", "d$"],
  ["import numpy\np$ = numpy.zeros(4)\nw$ = p$[:2]", "p$[:] += 1", "w$.sum()"],
  ["df$ = table.copy()", "df$.loc[df$.index[0], 'n'] += 1", "df$['n'].tolist()"],
  ["left$ = 0", "table.loc[table.index[0], 'n'] += 1\nleft$ = int(table['n'].sum())", "left$"],
];

const languages = {
  javascript: {
    habits: javascript,
    show: (parts: string[]) => `JSON.stringify([${parts.join(", ")}])`,
    pass: "output = table",
    borrow: ["mine = shared", "mine.push(i)", "shared"] as Habit,
    lend: ["shared = []", "shared.push(-1)", "shared"] as Habit,
    meddle: "shared.push(7)\n",
    count: "row.count + 1",
  },
  python: {
    habits: python,
    show: (parts: string[]) => `repr([${parts.join(", ")}])`,
    pass: "output = table",
    borrow: ["mine = shared", "mine.append(i)", "shared"] as Habit,
    lend: ["shared = []", "shared.append(-1)", "shared"] as Habit,
    meddle: "shared.append(7)\n",
    count: "row['count'] + 1",
  },
};

export type Language = keyof typeof languages;

const eaches = [{ times: 3 }, { rows: 2 }, { group: ["rate"] }, { group: ["day"] }];

const loopShape = (habits: Habit[]) =>
  fc.record({
    each: fc.constantFrom(...eaches),
    habits: fc.subarray(habits, { maxLength: 3 }),
    /** A state file, a file an iteration that is read back, or one path for all iterations. */
    files: fc.constantFrom("none", "none", "state", "own", "own", "same"),
  });

const shapeIn = (language: Language) =>
  fc.record({
    outer: loopShape(languages[language].habits),
    inner: fc.option(loopShape(languages[language].habits), { freq: 4 }),
    concurrent: fc.boolean(),
    /** The inner loop changes a list of the outer one. Lanes do so in a way that their order does not show in. */
    shares: fc.constantFrom(false, false, true),
  });

export interface Generated {
  readonly workflow: Workflow;
  /** The same with no concurrency, whose result is the right one. */
  readonly sequential: Workflow;
  readonly files: Record<string, string>;
}

export function generate(seed: number, language: Language): Generated {
  const [shape] = fc.sample(shapeIn(language), { seed, numRuns: 1, unbiased: true });
  const files = {
    "data.csv": "n,rate,day\n0,1.0,2026-03-01\n1,2.5,2026-03-01\n2,1.0,2026-03-02\n3,4.0,2026-03-03\n",
    "outer.csv": "count\n0\n",
    "inner.csv": "count\n0\n",
  };
  return { workflow: workflowOf(shape!, language, 3), sequential: workflowOf(shape!, language, 1), files };
}

type Shape = ReturnType<typeof shapeIn> extends fc.Arbitrary<infer Value> ? Value : never;

function workflowOf(
  { outer, inner, concurrent, shares }: Shape,
  language: Language,
  lanes: number,
): Workflow {
  const words = languages[language];
  const operators: Record<string, object> = { data: { type: "read", path: "data.csv" } };
  const add = (id: string, operator: object) => ((operators[id] = operator), id);

  function loop(id: "outer" | "inner", shape: Shape["outer"], input: string): string {
    const isInner = id === "inner";
    const isConcurrent = concurrent && isInner === (inner !== null);
    const own = shape.habits.map((habit) => habit.map((code) => code.replaceAll("$", `_${id}`)));
    const sharing = inner && shares ? [isInner ? words.borrow : words.lend] : [];
    const habits = isConcurrent ? [] : [...own, ...sharing];
    const snippet = (part: number, more: string[] = []) =>
      [...habits.map((habit) => habit[part]), ...more].join("\n") || undefined;
    let last = add(id, {
      type: "loopStart",
      input,
      each: shape.each,
      initialization: snippet(0, isInner || !inner ? [] : ["round_ = 0"]),
      concurrency: isConcurrent && lanes > 1 ? lanes : undefined,
    });
    if (isConcurrent && isInner && shares) {
      last = add("meddle", { type: "script", input: last, code: words.meddle + words.pass });
    }
    if (shape.files === "state") {
      const state = add(`${id}State`, { type: "read", input: last, path: `${id}.csv` });
      const counted = add(`${id}Count`, { type: "map", input: state, columns: { count: words.count } });
      add(`${id}Save`, { type: "write", input: counted, path: `${id}.csv`, repeat: "replace" });
    } else if (shape.files !== "none") {
      const path = shape.files === "same" ? `${id}-last.csv` : `${id}-${isInner ? "{round_}-" : ""}{i}.jsonl`;
      last = add(`${id}Save`, {
        type: "write",
        input: last,
        path,
        repeat: shape.files === "same" ? "replace" : undefined,
      });
      if (shape.files === "own") add(`${id}Load`, { type: "read", input: last, path });
    }
    if (!isInner && inner) last = loop("inner", inner, last);
    const shown = words.show([
      "i",
      ...("group" in shape.each ? ["key"] : []),
      ...habits.map((habit) => habit[2]),
    ]);
    last = add(`${id}Show`, { type: "map", input: last, columns: { [id]: shown } });
    return add(`${id}End`, {
      type: "loopEnd",
      input: last,
      update: snippet(1, isInner || !inner ? [] : ["round_ += 1"]),
    });
  }

  const outputs = [loop("outer", outer, "data")];
  return JSON.parse(JSON.stringify({ language, operators, outputs }));
}
