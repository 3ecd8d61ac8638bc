// Variables in an imported workflow: `$name`, what UDFs publish, and state outside loops.
import { test } from "uvu";
import * as assert from "uvu/assert";
import {
  type Drawing,
  type Drawn,
  failureOf,
  integers,
  lines,
  loopEnd,
  loopStart,
  runDrawing,
  sink,
} from "./exports.ts";
import { perState, perTuple, udf } from "./udfs.ts";

const equals = (attribute: string, value: string, from: string): Drawn => [
  "Filter",
  { predicates: [{ attribute, condition: "=", value }] },
  [[from]],
];
const publishing = (when: "start" | "finish", state: string, from: string) =>
  udf(
    `${perTuple("self.last = tuple_[0]", "yield tuple_")}\n  def produce_state_on_${when}(self, port):\n    return State(${state})`,
    [[from]],
  );

async function numbersOf(drawing: Drawing, id = "end") {
  const [one, other] = [await runDrawing(drawing), await runDrawing(drawing, {}, { mode: "pipelined" })];
  assert.equal(one.rows, other.rows);
  return one.rows[id].map(({ n }) => n);
}

test("$name is bound in each iteration, as a number, a value or a column", async () => {
  const drawing: Drawing = {
    numbers: integers("1\n2\n3"),
    start: loopStart("numbers", "table", "i = 1\ncolumn = 'n'\nrest = 0"),
    sorted: ["Sort", { attributes: [{ attribute: "$column", sortPreference: "DESC" }] }, [["start"]]],
    first: ["Limit", { limit: "$i" }, [["sorted"]]],
    nap: ["Sleep", { sleepTime: "$rest" }, [["first"]]],
    same: equals("$column", "$i", "start"),
    end: loopEnd(["nap", "same"], "i <= 2"),
  };
  assert.equal(await numbersOf(drawing), [3, 1, 3, 2, 2]);
});

test("the innermost loop's variable wins, and outside a loop $name is text", async () => {
  const { rows } = await runDrawing({
    texts: lines("0\n1\n$i"),
    outer: loopStart("texts", "table"),
    inner: loopStart("outer"),
    same: equals("line", "$i", "inner"),
    innerEnd: loopEnd(["same"]),
    end: loopEnd(["innerEnd"], "i < 2"),
    plain: equals("line", "$i", "texts"),
  });
  assert.is(rows.end.map(({ line }) => line).join(""), "0101");
  assert.equal(rows.plain, [{ line: "$i" }]);
});

for (const [it, message] of [
  [equals("n", "$missing", "start"), "missing"],
  [["Sort", { attributes: [{ attribute: "n", sortPreference: "$i" }] }, [["start"]]], "cannot be a variable"],
  [
    ["Projection", { attributes: [{ originalAttribute: "n", alias: "$i" }] }, [["start"]]],
    "cannot be a variable",
  ],
] as [Drawn, string][]) {
  test(`a $name that ${it[0]} cannot bind is an error`, async () => {
    const drawing = { numbers: integers("1"), start: loopStart("numbers"), it, end: loopEnd(["it"]) };
    assert.match((await failureOf(() => runDrawing(drawing))).message, message);
  });
}

test("a score that is published after the rows reaches later operators, If and update", async () => {
  const drawing: Drawing = {
    numbers: integers("2\n6\n5\n9"),
    start: loopStart("numbers", "table.iloc[i]", "i = 0\nbest = 0"),
    score: publishing(
      "finish",
      "{'score': self.last, 'rose': self.last > self.loop_variables['best']}",
      "start",
    ),
    same: equals("n", "$score", "score"),
    branch: ["If", { conditionName: "rose" }, [["score"], ["same"]]],
    end: loopEnd([["branch", 1]], "rose", "best = max(best, score)\ni += 1"),
  };
  assert.equal(await numbersOf(drawing), [2, 6]);
  assert.equal((await runDrawing(drawing)).loops.start, {
    iterations: 3,
    variables: { i: 3, best: 6, score: 5, rose: false },
  });
});

test("what is published at the start is in loop_variables downstream, beside the outer loop's", async () => {
  const drawing: Drawing = {
    numbers: integers("1\n2"),
    outer: loopStart("numbers", "table.iloc[i]"),
    inner: loopStart("outer", "table", "j = 0"),
    first: publishing("start", "{'tens': 10 * self.loop_variables['j']}", "inner"),
    it: udf(perTuple("yield {'n': self.loop_variables['tens'] + self.loop_variables['i']}"), [["first"]]),
    innerEnd: loopEnd(["it"], "j < 2", "j += 1"),
    end: loopEnd(["innerEnd"]),
  };
  assert.equal(await numbersOf(drawing), [0, 10, 1, 11]);
});

test("state from before a loop joins its variables, and wins over initialization", async () => {
  const drawing: Drawing = {
    numbers: integers("1\n2\n3"),
    before: publishing("finish", "{'i': 1, 'most': self.last, 'max': (4, 2.0)}", "numbers"),
    start: loopStart("before"),
    end: loopEnd(["start"], "i < most"),
  };
  assert.equal(await numbersOf(drawing), [2, 3]);
  assert.equal((await runDrawing(drawing)).loops.start.variables, { i: 3, most: 3, max: [4, 2] });
});

test("state from outside a loop steers an If, outside and inside, and reaches process_state", async () => {
  const drawing: Drawing = {
    numbers: integers("1\n2"),
    before: publishing("finish", "{'large': self.last > 5}", "numbers"),
    turned: udf(perState("return {'small': not state['large']}"), [["before"]]),
    branch: ["If", { conditionName: "large" }, [["before"], ["numbers"]]],
    no: sink(["branch", 0]),
    yes: sink(["branch", 1]),
    start: loopStart("numbers", "table.iloc[i]", "i = 0\nsmall = False"),
    inside: ["If", { conditionName: "small" }, [["turned"], ["start"]]],
    end: loopEnd([["inside", 1]]),
  };
  const { rows, warnings } = await runDrawing(drawing);
  assert.equal(rows, { branchFalse: [{ n: 1 }, { n: 2 }], branchTrue: [], end: [{ n: 1 }, { n: 2 }] });
  assert.equal(warnings, []);
});

test("process_state is not called where no state has arrived", async () => {
  const code = `${perState("raise ValueError")}\n  def produce_state_on_start(self, port):\n    return {'a': 1}`;
  assert.equal(await numbersOf({ numbers: integers("1"), it: udf(code, [["numbers"]]) }, "it"), [1]);
});

test.run();
