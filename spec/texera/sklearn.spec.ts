import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { suite } from "uvu";
import * as assert from "uvu/assert";
import { sklearnOperators } from "../../lib/texera/operators/sklearn.ts";
import { dalsegno } from "../support/dalsegno.ts";
import { withPrograms } from "../support/programs.ts";
import { temporaryFolder } from "../support/temporary-folder.ts";
import {
  type Drawing,
  type Drawn,
  exportOf,
  failureOf,
  integers,
  loopEnd,
  loopStart,
  runDrawing,
  sink,
} from "./exports.ts";
import { perTable, udf } from "./udfs.ts";

const { test, paths } = withPrograms(suite("scikit-learn"), ["python"]);

const odd = `kind"]); {x}`;
const csvOf = (header: string, count: number, line: (n: number) => unknown[]) =>
  [header, ...Array.from({ length: count }, (_, n) => line(n).join(","))].join("\n");
const data = temporaryFolder({
  "blobs.csv": csvOf(`x,y,"${odd.replace('"', '""')}"`, 60, (n) => [
    (n % 2) * 20 + (n % 5),
    ((n + 1) % 2) * 20 + (n % 3),
    n % 2,
  ]),
  "square.csv": csvOf("x,y", 40, (n) => [n, n * n + 0.5]),
  "notes.csv": csvOf("id,note,mood", 12, (n) => [
    n,
    ...(n % 2 ? ["fine good day", "glad"] : ["awful bad day", "sad"]),
  ]),
});
const scan = (fileName: string): Drawn => ["CSVFileScan", { fileName }];
const split: Drawn = ["Split", { k: 70, random: false, seed: 3 }, [["rows"]]];
const halves: Drawn[2] = [[["split", 0]], [["split", 1]]];
const predict = (truth = ""): Drawn => [
  "SklearnPrediction",
  { "Model Attribute": "model", "Ground Truth Attribute Name to Ignore": truth },
  [["model"], [["split", 1]]],
];

async function go(drawing: Drawing) {
  let printed = "";
  const options = { python: { executable: paths.python }, print: (text: string) => void (printed += text) };
  return { ...(await runDrawing(drawing, { data }, options)), printed };
}

test("a classifier is trained and tested, and its predictions have the type of the truth", async () => {
  const { rows, columnsOf, printed } = await go({
    rows: scan("blobs.csv"),
    split,
    model: ["SklearnDecisionTree", { target: odd }, halves, { viewResult: true }],
    it: predict(odd),
  });
  assert.is(rows.model[0].model_name, "Decision Tree");
  assert.equal(columnsOf("it"), ["x: Int32", "y: Int32", `${odd}: Int32`, "prediction: Int32"]);
  assert.ok(rows.it.length > 5 && rows.it.every((row) => row.prediction === row[odd]));
  assert.match(printed, "Overall Accuracy: 1.0\nClass 0 - F1: 1.0000, Precision: 1.0000, Recall: 1.0000");
});

test("a text is vectorized, and without a truth the prediction is text", async () => {
  const { rows } = await go({
    rows: scan("notes.csv"),
    split,
    model: [
      "SklearnPerceptron",
      { target: "mood", countVectorizer: true, text: "note", tfidfTransformer: true },
      halves,
    ],
    it: predict(),
  });
  assert.ok(rows.it.length > 1 && rows.it.every(({ prediction, mood }) => prediction === mood));
});

test("every trainer gives one model", async () => {
  const trainers = sklearnOperators.map(([type]) => type).filter((type) => type !== "SklearnPrediction");
  const drawn = trainers.map((type) => [
    type,
    [type, { target: odd }, type.includes("Training") ? [["rows"]] : halves],
  ]);
  const { rows } = await go({
    rows: scan("blobs.csv"),
    split,
    ...Object.fromEntries(drawn),
    all: ["Union", {}, [trainers]],
  });
  assert.is(new Set(rows.all.map(({ model_name }) => model_name)).size, 52);
});

test("a column that holds no model is named", async () => {
  const model: Drawn = [
    "TextInput",
    { textInput: "pickle    I1\n.", attributeName: "model", attributeType: "binary" },
  ];
  const { message } = await failureOf(() => go({ rows: scan("square.csv"), split, model, it: predict() }));
  assert.match(message, "the column 'model' holds no model that was made in this run");
});

test("the command runs a loop that trains a model for each setting until its score no longer rises", async () => {
  const score = perTable(
    "self.score = -round(float((table['prediction'] - table['y']).abs().mean()), 3)",
    "yield {'degree': self.loop_variables['degree'], 'error': abs(self.score)}",
  );
  const exported = exportOf({
    settings: integers("1\n2\n3\n4\n5"),
    start: loopStart("settings", "table.iloc[i]", "i = 0\nbest = float('-inf')\ndegree = 1"),
    rows: scan("square.csv"),
    split,
    train: udf(
      perTable("if port == 1: yield table"),
      [["start"], [["split", 0]]],
      { x: "integer", y: "double" },
      false,
    ),
    model: ["SklearnLinearRegression", { target: "y", degree: "$degree" }, [["train"], [["split", 1]]]],
    predict: predict("y"),
    score: udf(
      `${score}\n  def produce_state_on_finish(self, port):\n    return State({'score': self.score})`,
      [["predict"]],
      { degree: "integer", error: "double" },
      false,
    ),
    end: loopEnd(
      ["score"],
      "rose and i < len(table)",
      "rose = score > best\nbest = max(best, score)\ni += 1\ndegree += 1",
    ),
    errors: ["LineChart", {}, [["end"]]],
    sink: sink("errors"),
  });
  writeFileSync(
    join(data, "tune.json"),
    JSON.stringify({ wid: 1, name: "Tune", content: JSON.stringify(exported) }),
  );
  const { stdout, stderr, status } = await dalsegno(
    ["run", "tune.json", "--json", "--python", paths.python],
    { cwd: data },
  );
  assert.is(status, 0, stderr);
  const [line, ...rest] = JSON.parse(stdout).outputs.errors;
  assert.ok(line.error > 10);
  assert.equal(rest, [
    { degree: 2, error: 0 },
    { degree: 3, error: 0 },
  ]);
  const refused = await dalsegno(["check", "tune.json"], { cwd: data });
  assert.is(refused.status, 2);
  assert.match(refused.stderr, "it needs scikit-learn");
});

test.run();
