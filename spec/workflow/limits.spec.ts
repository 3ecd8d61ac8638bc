import { test } from "uvu";
import * as assert from "uvu/assert";
import { check, run, type Workflow, type WorkflowOperator } from "../../lib/index.ts";
import type { Namespace } from "../../lib/snippets/host.ts";
import { saveNamespace } from "../../lib/snippets/save-namespace.ts";
import { simulate } from "../../lib/testing/index.ts";
import { limits } from "../../lib/validation/limits.ts";
import { jsonOf } from "../testing/workflows.ts";

type Operators = Record<string, WorkflowOperator>;

const numbers = { type: "range", count: 2 };
const refusalOf = (workflow: Workflow) => check(workflow).then(() => "accepted", String);

/** `link1` reads `input`, and each link adds one. */
function chain(length: number, input: string): Operators {
  const columns = { n: ({ row }) => row.n + 1 };
  return Object.fromEntries(
    Array.from({ length }, (_, at) => [
      `link${at + 1}`,
      { type: "map", input: at === 0 ? input : `link${at}`, columns },
    ]),
  );
}

function nest(depth: number): Workflow {
  const operators: Operators = { start0: numbers };
  for (let level = 1; level <= depth; level++) {
    const each = level === 1 || level === depth ? { times: 2 } : { times: 1 };
    operators[`start${level}`] = { type: "loopStart", input: `start${level - 1}`, each };
    operators[`end${level}`] = {
      type: "loopEnd",
      input: level === depth ? `start${level}` : `end${level + 1}`,
    };
  }
  return { operators };
}

for (const mode of ["materialized", "pipelined"] as const) {
  test(`a chain of 2,000 operators runs, ${mode}`, async () => {
    const { outputs } = jsonOf(await run({ operators: { numbers, ...chain(2000, "numbers") } }, { mode }));
    assert.equal(outputs, { link2000: [{ n: 2000 }, { n: 2001 }] });
  });

  test(`a chain of 2,000 operators runs inside a loop, ${mode}`, async () => {
    const ends = {
      start: { type: "loopStart", input: "numbers" },
      end: { type: "loopEnd", input: "link2000" },
    };
    const { outputs, operators } = jsonOf(
      await run({ operators: { numbers, ...ends, ...chain(2000, "start") } }, { mode }),
    );
    assert.equal([outputs, operators.link1000.runs], [{ end: [{ n: 2000 }, { n: 2001 }] }, 2]);
  });

  test(`loops nested as deep as the limit run, and keep the guarantees, ${mode}`, async () => {
    const { result } = await simulate(nest(limits.nestingDepth), { seed: 1, mode });
    assert.is(result?.outputs.end1?.numRows, 8);
    assert.is(result?.loops[`start${limits.nestingDepth}`]?.iterations, 4);
  });
}

test("one loop deeper is refused, naming the limit", async () => {
  assert.match(await refusalOf(nest(limits.nestingDepth + 1)), /WorkflowError.*"start101".*limit of 100/s);
});

test("as many operators as the limit are accepted, and one more is refused, naming it", async () => {
  const withOperators = (count: number) => ({ operators: { numbers, ...chain(count - 1, "numbers") } });
  assert.is(await refusalOf(withOperators(limits.operators)), "accepted");
  assert.match(
    await refusalOf(withOperators(limits.operators + 1)),
    /WorkflowError.*10001 operators.*limit of 10000/s,
  );
});

test("concurrency and workers over the limit are refused, naming it", async () => {
  const withWidth = (width: number) => ({
    operators: {
      numbers,
      start: { type: "loopStart", input: "numbers", each: { rows: 1 }, concurrency: width },
      body: { type: "filter", input: "start", where: () => true, workers: width },
      end: { type: "loopEnd", input: "body" },
    },
  });
  assert.is((await run(withWidth(limits.concurrency))).outputs.end?.numRows, 2);
  const refusal = await refusalOf(withWidth(limits.concurrency + 1));
  assert.match(refusal, /"concurrency".*1024/);
  assert.match(refusal, /"workers".*1024/);
});

test("variables that are too large to save fail, naming the loop and the limit", async () => {
  const holding = (size: number) => ({ save: () => "x".repeat(size) }) as Namespace;
  const limit = limits.savedVariablesBytes;
  assert.is((await saveNamespace(holding(limit), "big")).length, limit);
  assert.match(
    await saveNamespace(holding(limit + 1), "big").catch(String),
    /"big".*over the limit of 268435456/,
  );
});

const oddNames = ["__proto__", "constructor", "toString", "a/b", `"it's"`, "a.b", "0", " ", "é\n😀"];
/** Like those that the runtime gives its own actors, workers and documents. */
const ownNames = ["controller", "result:a/b", "lane:0#1/", "toString#1", "toString#dealer"];

for (const language of ["javascript", "python"] as const) {
  test(`odd ids and column names are ordinary names in every place, in ${language}`, async () => {
    const names = [...oddNames, ...ownNames];
    for (const [turn, column] of names.entries()) {
      const [source, outer, inner, body, innerEnd, outerEnd] = [0, 1, 2, 3, 4, 5].map(
        (place) => names[(turn + place * 3) % names.length]!,
      ) as [string, string, string, string, string, string];
      const cell = `row[${JSON.stringify(column)}]`;
      const operators = Object.fromEntries([
        [source, { type: "values", rows: [1, 2, 1].map((value) => Object.fromEntries([[column, value]])) }],
        [outer, { type: "loopStart", input: source, each: { group: [column] }, concurrency: 1 + (turn % 2) }],
        [inner, { type: "loopStart", input: outer, initialization: "i = 0" }],
        [
          body,
          {
            type: "map",
            input: inner,
            columns: Object.fromEntries([[column, `${cell} * 10 + i`]]),
            workers: 2,
          },
        ],
        [innerEnd, { type: "loopEnd", input: body }],
        [outerEnd, { type: "loopEnd", input: innerEnd }],
      ]);
      const mode = turn % 3 === 0 ? "pipelined" : "materialized";
      const { result } = await simulate({ language, operators }, { seed: turn, mode });
      const { outputs, loops, operators: runs } = jsonOf(result);
      const rows = [10, 11, 20].map((value) => `{${JSON.stringify(column)}:${value}}`);
      assert.is(JSON.stringify(outputs), `{${JSON.stringify(outerEnd)}:[${rows.join()}]}`);
      assert.equal([loops[outer].iterations, loops[inner].iterations, runs[body].runs], [2, 3, 3]);
    }
  });
}

test("an id that every object has, but no operator, is not found", async () => {
  for (const input of ["__proto__", "constructor"]) {
    assert.match(
      await refusalOf({ operators: { first: { type: "limit", input, count: 1 } } }),
      "no operator's id",
    );
  }
});

test.run();
