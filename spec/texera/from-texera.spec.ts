import { join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { WorkflowError } from "../../lib/index.ts";
import { fromTexera, isTexeraExport } from "../../lib/texera/index.ts";
import { temporaryFolder } from "../support/temporary-folder.ts";
import {
  type Drawing,
  type Drawn,
  exportOf,
  failureOf,
  integers,
  lines,
  loopEnd,
  loopStart,
  runDrawing,
  sink,
} from "./exports.ts";

const quiet = { warn: () => {} };
const scan = (fileName: string): Drawn => ["CSVFileScan", { fileName }];

async function refusalOf(exported: unknown, options = {}): Promise<string> {
  const error = await failureOf(() => fromTexera(exported, { ...quiet, ...options }));
  assert.instance(error, WorkflowError);
  return error.message;
}

test("an export becomes the workflow that one would have written", () => {
  const workflow = fromTexera(
    exportOf({
      "Text Input": lines("1\n2\n3"),
      "Loop Start": loopStart("Text Input"),
      "Keep the CSV's large numbers, and no others": [
        "Filter",
        { predicates: [{ attribute: "line", condition: ">", value: "1" }] },
        [["Loop Start"]],
      ],
      "Loop End": loopEnd(["Keep the CSV's large numbers, and no others"], " ", ""),
    }),
  );
  assert.equal(workflow, {
    operators: {
      textInput: { type: "text", text: "1\n2\n3" },
      loopStart: { type: "loopStart", input: "textInput", initialization: "i = 0", output: "table.iloc[i]" },
      keepTheCsvSLargeNumbers: { type: "filter", input: "loopStart", where: { any: [["line", ">", "1"]] } },
      loopEnd: { type: "loopEnd", input: "keepTheCsvSLargeNumbers" },
    },
    outputs: ["loopEnd"],
  });
  assert.not(isTexeraExport(workflow));
});

test("ids are distinct, and come from the type where a name gives none", () => {
  const named = (customDisplayName: unknown): Drawn => ["TextInput", {}, [], { customDisplayName }];
  const names = ["constructor", "Größe", "a", "A", "a2", "???", null];
  const { operators } = fromTexera(
    exportOf(Object.fromEntries(names.map((name, at) => [`x${at}`, named(name)]))),
  );
  assert.equal(Object.keys(operators).toSorted(), [
    "a",
    "a2",
    "a3",
    "constructor",
    "größe",
    "textInput",
    "textInput2",
  ]);
});

test("the outputs are what a sink reads, what is viewed, and the ends outside loops", async () => {
  const { rows, warnings } = await runDrawing({
    viewed: ["TextInput", { textInput: "a\nb" }, [], { viewResult: true }],
    marked: ["Distinct", {}, [["viewed"]]],
    sink: sink("marked"),
    start: loopStart("marked"),
    side: ["Limit", { limit: 1 }, [["start"]]],
    end: loopEnd(["start"]),
    off: ["RUDF", {}, [["end"]], { isDisabled: true }],
    lonely: sink("off"),
  });
  assert.equal(Object.keys(rows).toSorted(), ["end", "marked", "viewed"]);
  assert.equal(warnings, [
    'RUDF "off" is disabled, and left out.',
    'SimpleSink "lonely" has no input, and is left out.',
  ]);
});

const withUnsupported: Drawing = {
  numbers: integers("1\n2"),
  first: ["Limit", { limit: 1 }, [["numbers"]]],
  "My script": ["RUDF", {}, [["first"]]],
  model: ["JavaUDF", {}, [["numbers"]]],
  faulty: ["Limit", {}, [["model"]]],
  sink: sink("faulty"),
};

test("unsupported operators are refused together, by type and name", async () => {
  const message = await refusalOf(exportOf(withUnsupported));
  for (const part of ['RUDF "My script"', 'JavaUDF "model"', "--skip-unsupported"])
    assert.match(message, part);
});

test("skipUnsupported drops them with what depends on them, says so, and outputs what fed them", async () => {
  const { rows, warnings } = await runDrawing(withUnsupported, { skipUnsupported: true });
  assert.equal(rows, { first: [{ n: 1 }], numbers: [{ n: 1 }, { n: 2 }] });
  assert.equal(warnings.toSorted(), [
    'JavaUDF "model" is left out: it is not supported.',
    'Limit "faulty" is left out: it reads JavaUDF "model".',
    'RUDF "My script" is left out: it is not supported.',
    'SimpleSink "sink" is left out: it reads Limit "faulty".',
  ]);
});

test("a loop stays when it loses a side branch, and goes when it loses its Loop End", async () => {
  const around = (last: string) =>
    runDrawing(
      {
        numbers: integers("1\n2"),
        start: loopStart("numbers"),
        script: ["RUDF", {}, [["start"]]],
        end: loopEnd([last]),
      },
      { skipUnsupported: true },
    );
  assert.equal((await around("start")).rows, { start: [{ n: 2 }], end: [{ n: 1 }, { n: 2 }] });
  const { rows, warnings } = await around("script");
  assert.equal(rows, { numbers: [{ n: 1 }, { n: 2 }] });
  assert.ok(warnings.includes('LoopStart "start" is left out: its loop cannot reach its Loop End.'));
});

test("the table that a chart shows is an output under its name, in a loop too", async () => {
  const { rows, warnings } = await runDrawing({
    numbers: integers("1\n2"),
    "Sales by town": ["BarChart", { value: "$n" }, [["numbers"]]],
    cloud: ["WordCloud", {}, [["numbers"]]],
    sink: sink("cloud"),
    start: loopStart("numbers"),
    inside: ["RidgelinePlot", {}, [["start"]]],
    end: loopEnd(["start"]),
    lonely: ["PieChart", {}, [[]]],
  });
  const all = [{ n: 1 }, { n: 2 }];
  assert.equal(rows, { salesByTown: all, cloud: all, inside: [{ n: 2 }], end: all });
  assert.ok(warnings.includes('WordCloud "cloud": it is not drawn. The table that it shows is an output.'));
  assert.ok(warnings.includes('PieChart "lonely" has no input, and is left out.'));
});

test("a chart that is read is unsupported", async () => {
  const drawing: Drawing = {
    n: integers("1"),
    bars: ["BarChart", {}, [["n"]]],
    html: ["Distinct", {}, [["bars"]]],
  };
  assert.match(await refusalOf(exportOf(drawing)), 'BarChart "bars", a chart whose picture is read');
  assert.equal((await runDrawing(drawing, { skipUnsupported: true })).rows, { n: [{ n: 1 }] });
});

test("a saved record holds its export as an object or as text", () => {
  const content = exportOf({ it: lines("a") });
  for (const record of [content, JSON.stringify(content)].map((content) => ({
    wid: 7,
    name: "Mine",
    content,
  }))) {
    assert.ok(isTexeraExport(record));
    assert.equal(fromTexera(record), fromTexera(content));
  }
});

test("a dataset file is found by the longest end of its path, or else by its name", async () => {
  const top = temporaryFolder({
    "outside.csv": "",
    "data/a.csv": "",
    "data/v2/a.csv": "",
    "data/deep/er/b.csv": "",
    "data/x/c.csv": "",
    "data/y/c.csv": "",
    "data/set/test/d.csv": "",
    "data/set/train/d.csv": "",
  });
  const options = { data: join(top, "data"), directory: top };
  const pathOf = (name: string) =>
    fromTexera(exportOf({ it: scan(name) }), options).operators["it-read"]!.path;
  assert.equal(["/me/set/v1/a.csv", "/me/set/v2/a.csv", "C:\\set\\b.csv"].map(pathOf), [
    "data/a.csv",
    "data/v2/a.csv",
    "data/deep/er/b.csv",
  ]);
  assert.is(pathOf("/me/set/v1/train/d.csv"), "data/set/train/d.csv");
  const message = await refusalOf(exportOf({ one: scan("/me/c.csv"), two: scan("../outside.csv") }), options);
  assert.match(message, /CSVFileScan "one": .*could be any of .*Put the right one at/);
  assert.match(message, 'CSVFileScan "two": its dataset file "../outside.csv" is missing');
});

test("two datasets that lead to one file are refused", async () => {
  const data = temporaryFolder({ "a.csv": "n\n1\n" });
  const exported = exportOf({ one: scan("/v1/a.csv"), two: scan("/v2/a.csv") });
  assert.match(
    await refusalOf(exported, { data }),
    /"\/v.\/a.csv" and "\/v.\/a.csv" would both be read from/,
  );
});

test("the faults of all operators are listed at once", async () => {
  const message = await refusalOf(
    exportOf({
      off: ["TextInput", {}, [], { isDisabled: true }],
      orphan: ["Distinct", {}, [["off"]]],
      limit: ["Limit", { limit: null }, [["orphan"]]],
      filter: ["Filter", { predicates: [{ attribute: "a", condition: "like" }] }, [["limit"]]],
      twice: [
        "Projection",
        { attributes: [{ originalAttribute: "a" }, { originalAttribute: "b", alias: "a" }] },
        [["limit"]],
      ],
    }),
  );
  assert.match(message, "4 problems");
  assert.match(message, 'Distinct "orphan": no enabled operator is linked to its input port 0');
  assert.match(message, 'Limit "limit": "limit" is missing');
  assert.match(message, /Filter "filter": "predicates.0.condition": expected .* "like"/);
});

const pair = () => exportOf({ a: lines("1"), b: ["Distinct", {}, [["a"]]] });
const linked = (target: object) => ({
  ...pair(),
  links: [{ ...pair().links[0], target: { ...pair().links[0]!.target, ...target } }],
});

for (const [exported, message] of [
  [null, 'not an object with lists of "operators" and "links"'],
  [{ wid: 1, content: "{" }, 'its "content" is not JSON'],
  [{ operators: pair().operators }, '"links" is missing'],
  [{ operators: [{ operatorID: "a" }], links: [] }, '"operators.0.operatorType" is missing'],
  [{ operators: [], links: [] }, "No operator is left to run"],
  [{ operators: [...pair().operators, ...pair().operators], links: [] }, "two operators have the id"],
  [linked({ operatorID: "gone" }), 'the operator "gone", which is not in it'],
  [linked({ portID: "input-0" }), 'the port "input-0", which Distinct "b" does not have'],
  [exportOf({ a: ["Distinct", {}, [["b"]]], b: ["Distinct", {}, [["a"]]] }), "its links form a cycle"],
  [exportOf({ a: lines("1"), start: loopStart("a") }), "this Loop Start has no Loop End"],
] as const) {
  test(`a damaged export is refused with: ${message}`, async () =>
    assert.match(await refusalOf(exported), message));
}

test.run();
