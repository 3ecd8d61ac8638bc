import { test } from "uvu";
import * as assert from "uvu/assert";
import { JavaScriptHost } from "../../../lib/snippets/javascript/javascript-host.ts";
import { tableOf } from "../../../lib/tables/table-of.ts";
import { toBatches } from "../../../lib/tables/to-batches.ts";
import { rejection } from "../../support/report.ts";
import { assertResumes, type Habit } from "../resuming.ts";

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
  "imports, a function and a class": {
    initialization: `const { basename } = await import("node:path"), os = await import("node:os")
      function after(n) { return Number(basename("a/" + n)) + os.EOL.trim().length + 1 }
      class Box { constructor(n) { this.n = n } }; seen = 0`,
    update: "seen = new Box(after(seen)).n",
  },
  "a function that counts in a variable": {
    initialization: "n = 0; next = () => ++n",
    update: "seen = next()",
  },
  "a deleted variable": {
    outer: "first = false",
    initialization: "first = true; n = 0",
    update: "n = first ? 1 : n + 1; delete first; seen = n",
  },
};

for (const [title, habit] of Object.entries(habits))
  test(`${title} gives the same after a resume`, () =>
    assertResumes(new JavaScriptHost(), "javascript", { ...habit, expected }));

async function entered(source, setup?: string) {
  const host = new JavaScriptHost();
  const snippet = { operator: "loop", language: "javascript", kind: "statements", ofLoop: true } as const;
  const [initialization, first] = [
    { ...snippet, name: "initialization", source },
    { ...snippet, name: "setup", source: setup ?? "" },
  ];
  await host.compile([initialization, first]);
  await host.setUp(first, {});
  const namespace = host.createNamespace(tableOf(toBatches({ n: 1 })), []);
  await namespace.initialize(initialization, true);
  return namespace;
}

for (const initialization of [
  () => ({ next: () => 1 }),
  () => ({ next: { take() {} } }),
  "{ let n = 0; next = () => ++n }",
  "next = ((n) => () => ++n)(0)",
  "next = () => 0; if (true) { let n = 0; next = () => ++n }",
  "const list = []; next = list.push.bind(list)",
  "class next { static #n = 0 }",
  "class next { static { let n = 0; next.prototype.take = () => ++n } }",
  "class next extends ((n) => class { take() { return ++n } })(0) {}",
  "next = [{ n: 1, get twice() { return 2 * this.n } }]",
  "function next() { return ++next.n }; next.n = 0",
  "next = (await import('node:util')).promisify(setTimeout)",
])
  test(`${String(initialization)} is refused at the loop's entry`, () =>
    rejection(entered(initialization), "Error", 'variable "next"', '"setup"').then(() => {}));

test("what store format 2 saved of closures comes back as variables", async () => {
  const list = (key, ...items) => ["initial", [key], ["array", items]];
  const saved = JSON.stringify({
    log: ["initial", ["log"], ["array", [7]]],
    "next()": ["closure", "next", "", [list("next.seen", 1, 2), list("next.log", 3), ["same", 0]], []],
    "add()": ["closure", "add", "", [list("add.tally.items", 4)], [["array", ["add.tally", "n", 5]]]],
    "call()": ["closure", "call", "", [["initial", ["call.headers"], ["object", ["key", "old"]]]]],
    last: ["lost", "was made after initialization; make it there"],
  });
  const namespace = await entered("seen = []", "headers = { key: 'new' }");
  await namespace.restore(saved);
  assert.equal(await namespace.read(), {
    log: [7],
    seen: [1, 2],
    next_log: [3],
    tally: { n: 5, items: [4] },
  });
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
