import { test } from "uvu";
import * as assert from "uvu/assert";
import { check, run } from "../../lib/index.ts";
import { js, rejection, report } from "../support/report.ts";

const numbers = { type: "range", count: 2 };
const start = (input, more = {}) => ({ type: "loopStart", input, ...more });
const end = (input, more = {}) => ({ type: "loopEnd", input, ...more });
const copy = (input) => ({ type: "map", input, columns: {} });
const union = (...input) => ({ type: "union", input });
const loop = (atStart, atEnd = {}) => js({ numbers, s: start("numbers", atStart), e: end("s", atEnd) });

const refused = {
  "something that is no workflow": [[], "an object"],
  "no operators": [{ operators: {} }, "at least one"],
  "a later version": [js({ numbers }, { version: 2 }), '"version": 1, not 2'],
  "an unknown top-level key": [js({ numbers }, { output: [] }), 'did you mean "outputs"'],
  "an unknown property": [loop({}, { conditon: "true" }), '"e"', 'did you mean "condition"'],
  "a property of the loop's other end": [loop({ update: "i += 1" }), "belongs on the loop's loopEnd"],
  "an empty expression": [loop({}, { condition: " " }), "condition: it is empty"],
  "an import statement": [loop({ initialization: "import fs from 'node:fs'" }), "await import("],
  "JavaScript where Python is the language": [
    { operators: { numbers, a: { type: "filter", input: "numbers", where: "row.n > 0 && row.n < 2" } } },
    '"language": "javascript"',
  ],
  "an unknown type": [js({ a: { type: "loopstart" } }), 'did you mean "loopStart"'],
  "a type that only objects have": [js({ a: { type: "constructor" } }), "unknown type"],
  "a missing property": [js({ a: { type: "range" } }), '"count" is missing'],
  "a property of the wrong kind": [js({ a: { type: "range", count: "3" } }), '"count"', "number"],
  "a misspelt form of each": [loop({ each: { row: 1 } }), 'did you mean "rows"'],
  "each beside output": [loop({ each: { rows: 1 }, output: "table" }), '"each" takes the place'],
  "concurrency without each": [loop({ concurrency: 2 }), 'needs "each"'],
  "an input that does not exist": [js({ numbers, a: copy("number") }), 'did you mean "numbers"'],
  "an output that does not exist": [js({ numbers }, { outputs: ["toString"] }), '"toString"'],
  "a cycle": [js({ a: copy("c"), b: copy("a"), c: copy("b"), d: copy("c") }), '"a" -> "b" -> "c" -> "a"'],
  "a Loop End alone": [js({ numbers, e: end("numbers") }), '"e"', "no open Loop Start"],
  "a Loop Start alone": [js({ numbers, s: start("numbers") }), '"s"', "no Loop End"],
  "two Loop Ends": [js({ numbers, s: start("numbers"), e: end("s"), f: end("s") }), "two Loop Ends"],
  "a Loop Start with several inputs": [
    js({ numbers, s: start(["numbers", "numbers"]), e: end("s") }),
    "union",
  ],
  "a link out of a body": [
    js({ numbers, s: start("numbers"), e: end("s"), u: union("e", "s") }),
    '"u"',
    "body",
  ],
  "a link out of an inner body": [
    js({ numbers, a: start("numbers"), b: start("a"), bEnd: end("b"), aEnd: end(["bEnd", "b"]) }),
    'after Loop End "bEnd"',
  ],
  "a merge of two bodies": [
    js({
      numbers,
      a: start("numbers"),
      b: start("numbers"),
      u: union("a", "b"),
      aEnd: end("a"),
      bEnd: end("b"),
    }),
    "neither is inside the other",
  ],
  "loops whose side branches wait for each other": [
    js({
      numbers,
      a: start("numbers"),
      b: start("numbers"),
      aEnd: end("a"),
      bEnd: end("b"),
      x: union("a", "bEnd"),
      y: union("b", "aEnd"),
    }),
    "wait for each other",
  ],
  "ends in two languages": [loop({ language: "python" }), "must agree"],
  "a snippet that does not parse": [
    loop({ initialization: "i = 0\ni +" }),
    "initialization, line 2",
    "SyntaxError",
  ],
  "an assignment as condition": [loop({}, { condition: "i = 3" }), "condition", "one expression"],
  "two expressions as output": [loop({ output: "table; table" }), "output", "one expression"],
  "binding table by destructuring": [loop({}, { update: "[i, table] = [1, 2]" }), "update", "reserved"],
  "binding table by declaration": [loop({ initialization: "function table() {}" }), "reserved"],
  "table as resultAs": [loop({}, { resultAs: "table" }), "reserved"],
  "table as a side input's name": [
    js({
      numbers,
      a: { type: "script", input: "numbers", tables: { table: "numbers" }, code: "output = table" },
    }),
    "reserved",
  ],
};

for (const [what, [workflow, ...mentions]] of Object.entries(refused)) {
  test(`${what} is refused`, () => rejection(check(workflow), "WorkflowError", ...mentions));
}

test("every problem is listed, and nothing runs", async () => {
  let ran = false;
  const workflow = js({
    numbers,
    watched: { type: "filter", input: "numbers", where: () => (ran = true) },
    a: { type: "limit", input: "numbers", count: -1 },
    s: start("numbers", { output: "(" }),
  });
  const error = await rejection(run(workflow, { mod: "pipelined" }), "WorkflowError", "4 problems");
  assert.equal(
    error.problems.map(({ operator }) => operator),
    [undefined, "a", "s", "s"],
  );
  assert.not(ran);
});

test("an option of the wrong kind is refused, and never ignored", async () => {
  for (const [options, mention] of [
    [{ python: "python3" }, '"python" must be an object'],
    [{ python: { executible: "python3" } }, 'did you mean "executable"'],
    [{ python: { packages: "pandas" } }, '"packages" must be a list'],
    [{ signal: new AbortController() }, '"signal"'],
    [{ operators: {} }, '"operators" must be a list'],
    [{ operators: [() => {}] }, '"operators" must be a list'],
    [{ store: null }, '"store"'],
    [{ print: true }, '"print"'],
    [{ directory: new URL(import.meta.url) }, '"directory"'],
  ]) {
    await rejection(run(js({ numbers }), options), "WorkflowError", mention);
  }
});

test("the order of keys does not matter", async () => {
  const entries = Object.entries({
    numbers,
    s: start("numbers"),
    b: copy("s"),
    e: end(["b", "s"]),
    z: copy("e"),
  });
  assert.equal(
    await report(js(Object.fromEntries(entries.toReversed()))),
    await report(js(Object.fromEntries(entries))),
  );
});

test.run();
