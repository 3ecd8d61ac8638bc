import { test } from "uvu";
import * as assert from "uvu/assert";
import { JavaScriptHost } from "../../../lib/snippets/javascript/javascript-host.ts";
import { tableOf } from "../../../lib/tables/table-of.ts";
import { rejection } from "../../support/report.ts";
import { assertResumes, type Habit, resumedAt } from "../resuming.ts";

const expected = [1, 2, 3, 4];
const habits: Record<string, Omit<Habit, "expected">> = {
  "a view of a typed array": {
    initialization: "p = new Float64Array(4); w = p.subarray(1, 3)",
    update: "p[1] += 1; seen = w[0]",
  },
  "views that only overlap": {
    initialization:
      "{ const all = new Int32Array(6); a = all.subarray(1, 4); b = new Uint8Array(all.buffer, 11, 9) }",
    update: "a[2] += 1; seen = b[1]",
  },
  "a part of an outer loop's variable": {
    outer: "lists = new Map([['a', { items: [] }]])",
    initialization: "mine = lists.get('a').items",
    update: "mine.push(0); seen = lists.get('a').items.length",
  },
  "a view of an outer loop's array": {
    outer: "p = new Int32Array(4)",
    initialization: "w = p.subarray(2)",
    update: "w[0] += 1; seen = p[2]",
  },
  "an alias of a copy from another language": {
    given: () => ({ list: [] }),
    initialization: "mine = list",
    update: "seen = mine.push(0)",
  },
  "a function that closes over a variable's object": {
    initialization: () => {
      const state = { items: [], sizes: new Int8Array(1) };
      const { items, sizes } = state;
      return { state, add: () => (sizes[0] = items.push(0)) };
    },
    update: ({ state, add }) => (add(), { seen: (state.items.length + state.sizes[0]) / 2 }),
  },
  "a function and an import from update": {
    initialization: "i = 0",
    update: `if (i === 0) { path = await import("node:path"); next = () => i + 1 }
      seen = Number(path.basename("a/" + next())); i += 1`,
  },
  "a function that counts in a variable": {
    initialization: "n = 0; next = () => ++n",
    update: "seen = next()",
  },
  "a Map in a closure": {
    initialization: "{ const ids = new Map(); idOf = (key) => ids.set(key, 0).size }; i = 0",
    update: "seen = idOf(i++)",
  },
  "a list that a closure reaches through a helper, and that another reads": {
    initialization: () => {
      const box = { items: [] };
      const put = () => box.items.push(0);
      return { add: () => put(), size: () => box.items.length };
    },
    update: ({ add, size }) => (add(), { seen: size() }),
  },
  "caches in a closure": {
    initialization: `i = 0; { const memo = {}; let one, none
      after = (n) => (memo[n] ??= n + 1)
      unit = () => { if (!none) none = Math.abs(0); return (one ??= Math.abs(1)) + none } }`,
    update: "seen = after(i++) * unit()",
  },
  "a deleted variable": {
    outer: "first = false",
    initialization: "first = true; n = 0",
    update: "n = first ? 1 : n + 1; delete first; seen = n",
  },
  "a function that update makes each time": {
    initialization: () => ({ seen: 0 }),
    update: ({ seen }) => ({ seen: seen + 1, last: () => seen }),
  },
};

for (const [title, habit] of Object.entries(habits))
  test(`${title} gives the same after a resume`, () =>
    assertResumes(new JavaScriptHost(), "javascript", { ...habit, expected }));

test("a function with state of its own fails by name after a resume, and only then", async () => {
  const habit = { initialization: "next = ((n) => () => ++n)(0)", update: "seen = next()", expected };
  assert.equal(await resumedAt(new JavaScriptHost(), "javascript", habit, []), expected);
  await rejection(
    resumedAt(new JavaScriptHost(), "javascript", habit, [2]),
    "SnippetError",
    '"next"',
    "state",
  );
});

for (const closure of [
  "let n = 0; next = () => (n = n + 1)",
  "let n = 0; next = () => { const after = n + 1; n = after; return n }",
  "let n = 0; const step = () => ++n; next = () => step()",
  "const numbers = [1, 2, 3, 4].values(); next = () => numbers.next().value",
])
  test(`${closure} fails by name after a resume`, async () => {
    const habit = { initialization: `{ ${closure} }`, update: "seen = next()", expected };
    assert.equal(await resumedAt(new JavaScriptHost(), "javascript", habit, []), expected);
    await rejection(
      resumedAt(new JavaScriptHost(), "javascript", habit, [2]),
      "SnippetError",
      '"next"',
      "state",
    );
  });

test("a function fails by name if another has assigned what it reads", async () => {
  const habit = {
    initialization: "i = 0; { let n = 1; raise = () => ++n; level = () => n }",
    update: "if (i++ === 0) raise(); seen = level()",
    expected,
  };
  await rejection(resumedAt(new JavaScriptHost(), "javascript", habit, [2]), "SnippetError", '"level"');
});

test("what is older than the run is not put back", async () => {
  const log: number[] = [];
  const habit = {
    initialization: () => (log.push(0), { note: () => log.push(1) }),
    update: ({ note }) => ({ seen: note() }),
    expected,
  };
  await resumedAt(new JavaScriptHost(), "javascript", habit, [2]);
  assert.equal(log, [0, 1, 1, 0, 1, 1]);
});

test("digests tell a change in place from a reading", async () => {
  const namespace = new JavaScriptHost().createNamespace(tableOf([]), []);
  const [list, other] = [[1], new Set([1])];
  namespace.assign({ list, other });
  const before = await namespace.digests();
  list.push(other.size);
  const changed = [...(await namespace.digests())].filter(([name, digest]) => before.get(name) !== digest);
  assert.equal(
    changed.map(([name]) => name),
    ["list"],
  );
});

test("a variable that is too large is refused by name, before it is encoded", async () => {
  const namespace = new JavaScriptHost().createNamespace(tableOf([]), []);
  namespace.assign({ big: new Uint8Array(300 * 2 ** 20) });
  await rejection(Promise.resolve(namespace.save()), "Error", '"big"', "over the limit");
});

test.run();
