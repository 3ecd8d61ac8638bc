import { test } from "uvu";
import * as assert from "uvu/assert";
import { plan } from "../../../lib/index.ts";

const numbers = { type: "range", count: 2 };
const copy = (input) => ({ type: "map", input, columns: {} });
const regions = (operators, mode) =>
  plan({ operators }, { mode }).regions.map((region) => region.operators.join(" "));
const loop = {
  numbers,
  before: copy("numbers"),
  start: { type: "loopStart", input: "before" },
  body: copy("start"),
  end: { type: "loopEnd", input: "body" },
  after: copy("end"),
};

test("without loops, everything streams by default", () => {
  assert.equal(regions({ numbers, a: copy("numbers"), b: copy("a") }), ["numbers a b"]);
});

test("a loop makes materialized the default", () => {
  assert.is(plan({ operators: loop }).mode, "materialized");
  assert.equal(regions(loop), ["numbers", "before", "start", "body", "end", "after"]);
});

test("pipelined still materializes the links into and out of a loop", () => {
  assert.equal(regions(loop, "pipelined"), ["numbers before", "start body end", "after"]);
});

test("links out of a blocking operator and into a dependee port are materialized", () => {
  const operators = {
    numbers,
    other: numbers,
    sorted: { type: "sort", input: "other", by: ["n"] },
    joined: { type: "join", left: "numbers", right: "sorted", on: "n" },
  };
  assert.equal(regions(operators), ["other sorted", "numbers joined"]);
});

test("a link that would make two regions wait for each other is materialized too", () => {
  const operators = {
    numbers,
    build: copy("numbers"),
    joined: { type: "join", left: "numbers", right: "build", on: "n" },
  };
  assert.equal(regions(operators), ["numbers build", "joined"]);
});

test("Loop End comes after the side branches, which read what it changes", () => {
  assert.equal(regions({ ...loop, side: copy("start") }, "pipelined").slice(1, 3), [
    "start body side",
    "end",
  ]);
});

test("loops that share an input have a state document each", () => {
  const operators = {
    ...loop,
    other: { type: "loopStart", input: "before" },
    otherEnd: { type: "loopEnd", input: "other" },
  };
  const planned = plan({ operators });
  assert.equal(planned.loopStartStateUris, { other: "input-state:other", start: "input-state:start" });
  assert.equal(
    planned.operators.filter(({ isLoopStart }) => isLoopStart).map(({ id }) => id),
    ["other", "start"],
  );
});

test.run();
