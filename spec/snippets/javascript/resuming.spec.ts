import { EventEmitter } from "node:events";
import { Subject } from "rxjs";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { JavaScriptHost } from "../../../lib/snippets/javascript/javascript-host.ts";
import { tableOf } from "../../../lib/tables/table-of.ts";
import { rejection } from "../../support/report.ts";
import { assertResumes, type Habit, resumedAt } from "../resuming.ts";

class Tally {
  n = 0;
  add() {
    return ++this.n;
  }
}

function append(list: number[]): number {
  return list.push(0);
}

const calling = (closure: string) => ({ initialization: `{ ${closure} }`, update: "seen = await next()" });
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
  "an instance in a closure": {
    initialization: () => {
      const tally = new Tally();
      return { next: () => tally.add() };
    },
    update: ({ next }) => ({ seen: next() }),
  },
  "an instance within one that waits, beside a client": calling(`
    class Memory { #said = []; note() { return this.#said.push(0) } }
    class Agent {
      constructor() { this.memory = new Memory(); this.client = new AbortController() }
      async step() { this.last = { at: this.memory.note() }; return this.last.at }
    }
    const agent = new Agent(); next = () => agent.step()`),
  "an object with methods": calling("const it = { n: 0, add() { return ++this.n } }; next = () => it.add()"),
  "a bound method": calling(
    "const it = new (class { n = 0; add() { return ++this.n } })(); next = it.add.bind(it)",
  ),
  "a bound push": calling("const list = []; next = list.push.bind(list, 0)"),
  "a class's own field": { initialization: "class Count { static n = 0 }", update: "seen = ++Count.n" },
  "a list that a function hands out": {
    initialization: "{ const list = []; all = () => list }",
    update: "seen = all().push(0)",
  },
  "a list that a helper of the program changes": {
    initialization: () => {
      const list: number[] = [];
      return { next: () => append(list) };
    },
    update: ({ next }) => ({ seen: next() }),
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
  "const numbers = [1, 2, 3, 4].values(); next = () => { for (const n of numbers) return n }",
  "const it = new (class { #n = 0; add() { return ++this.#n } })(); next = () => it.add()",
  "const it = ((n) => ({ add: () => ++n }))(0); next = () => it.add()",
  "next = new (class { n = 0; add = () => ++this.n })().add",
  "class Item {}; const items = []; next = () => items.push(new Item())",
  "class Step { constructor(n) { this.n = n } }; let at = new Step(0); const go = () => (at = new Step(at.n + 1)); next = () => go().n",
  "let n = 0; const step = () => { if (n < 9) n += Math.abs(1); return n }; next = () => step()",
  "i = 0; let best = 0; const see = () => { if (i > best) best = i; return best }; next = () => (i++, see())",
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

test("clients, and a text that no code assigns, are made again and never stored", async () => {
  let made = 0;
  class Service {
    key = `key ${++made}`;
    events = new EventEmitter();
    news = new Subject<void>();
    calls = 0;
    ask() {
      this.events.on(this.key, () => {});
      this.news.subscribe();
      return [++this.calls, this.key, this.events.eventNames().length].join();
    }
  }
  const habit = {
    initialization: () => {
      const service = new Service();
      return { ask: () => service.ask() };
    },
    update: ({ ask }) => ({ seen: ask() }),
    expected: ["1,key 1,1", "2,key 2,1"],
  };
  assert.equal(await resumedAt(new JavaScriptHost(), "javascript", habit, [1]), habit.expected);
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
