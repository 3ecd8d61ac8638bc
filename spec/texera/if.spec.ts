import { test } from "uvu";
import * as assert from "uvu/assert";
import { failureOf, integers, loopEnd, loopStart, runDrawing, sink } from "./exports.ts";

const odd = `"]); throw 1 #\n'''\\ \${x}`;

test("If sends each iteration's rows to the port that its variable chooses", async () => {
  const { rows } = await runDrawing({
    numbers: integers("1\n2\n3"),
    start: loopStart("numbers", "table.iloc[i]", "i = 0\nodd = True"),
    side: integers("10"),
    own: ["If", { conditionName: "odd" }, [["start"], ["start"]]],
    other: ["If", { conditionName: "odd" }, [["start"], ["side"]]],
    end: loopEnd(
      [
        ["own", 1],
        ["other", 0],
      ],
      "i < 3",
      "i += 1\nodd = not odd",
    ),
  });
  assert.equal(rows, { end: [{ n: 1 }, { n: 10 }, { n: 3 }] });
});

test("If fails on a name that is no variable, even a built-in's or one that looks like code", async () => {
  for (const conditionName of ["max", odd]) {
    const { message } = await failureOf(() =>
      runDrawing({
        numbers: integers("1"),
        start: loopStart("numbers"),
        branch: ["If", { conditionName }, [["start"], ["start"]]],
        end: loopEnd([["branch", 1]]),
      }),
    );
    assert.match(message, "KeyError");
  }
});

test("If outside a loop has no state, takes its True port, and says so", async () => {
  const { rows, warnings } = await runDrawing({
    numbers: integers("1"),
    branch: ["If", { conditionName: "flag" }, [["numbers"], ["numbers"]]],
    no: sink(["branch", 0]),
    yes: sink(["branch", 1]),
  });
  assert.equal(rows, { branchFalse: [], branchTrue: [{ n: 1 }] });
  assert.match(warnings[0], 'If "branch": it is in no loop');
});

test.run();
