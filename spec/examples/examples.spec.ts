import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { suite } from "uvu";
import * as assert from "uvu/assert";
import { root, typeCheck } from "../builder/type-check.ts";
import { dalsegno } from "../support/dalsegno.ts";
import { withPrograms } from "../support/programs.ts";
import { runIn, userProject } from "./user-project.ts";

const examples = join(root, "docs/examples");
const project = userProject();
const runExample = (name: string) => runIn(project, pathToFileURL(join(examples, name)));

async function runFile(name: string, ...flags: string[]) {
  const { status, stdout, stderr } = await dalsegno(["run", join(examples, name), "--json", ...flags]);
  assert.is(status, 0, stderr);
  return JSON.parse(stdout);
}

const data = (name: string) => readFileSync(join(root, "node_modules/vega-datasets/data", name), "utf8");
const cells = (csv: string) =>
  csv
    .trim()
    .split(/\r?\n/)
    .slice(1)
    .map((line) => line.split(","));
const sum = (numbers: number[]) => numbers.reduce((a, b) => a + b, 0);
const mean = (numbers: number[]) => sum(numbers) / numbers.length;
const unique = <T>(items: T[]) => [...new Set(items)];
const rounded = (value: unknown) =>
  JSON.parse(JSON.stringify(value, (_, it) => (typeof it === "number" ? Number(it.toPrecision(9)) : it)));
const close = (actual: unknown, expected: unknown) => assert.equal(rounded(actual), rounded(expected));

const penguins = JSON.parse(data("penguins.json"));
const days = cells(data("seattle-weather.csv")).map(([date = "", rain, high, , , weather]) => ({
  date,
  year: Number(date.slice(0, 4)),
  rain: Number(rain),
  high: Number(high),
  weather,
}));

const test = suite("examples");

test("the TypeScript examples compile, and the index lists every example", () => {
  assert.is(typeCheck(examples), "");
  const index = readFileSync(join(examples, "README.md"), "utf8");
  const unlisted = readdirSync(examples).filter((name) => !index.includes(`](${name})`));
  assert.equal(unlisted.toSorted(), ["README.md", "tsconfig.json"]);
});

test("nested-loop.json multiplies each number by each factor", async () => {
  const { outputs } = await runFile("nested-loop.json");
  const expected = [1, 2, 3].flatMap((factor) => [1, 2, 3].map((n) => ({ n, factor, product: n * factor })));
  assert.equal(outputs.outerEnd, expected);
});

test("dry-spell.json finds the total precipitation and the longest dry spell", async () => {
  const { loops, outputs } = await runFile("dry-spell.json");
  const spells = days
    .map(({ rain }) => (rain === 0 ? "d" : " "))
    .join("")
    .split(" ");
  assert.is(loops.day.iterations, days.length);
  assert.is(loops.day.variables.total, sum(days.map(({ rain }) => rain)));
  assert.is(loops.day.variables.longest, Math.max(...spells.map(({ length }) => length)));
  assert.equal(
    outputs.next.map(({ date }) => date),
    days.filter(({ rain }) => rain > 50).map(({ date }) => date),
  );
});

test("report-per-group.ts writes each kind of weather's years to a file of its own", async () => {
  await runExample("report-per-group.ts");
  const kinds = unique(days.map(({ weather }) => weather));
  assert.equal(readdirSync(join(project, "out")).toSorted(), kinds.map((kind) => `${kind}.csv`).toSorted());
  for (const kind of kinds) {
    const its = days.filter(({ weather }) => weather === kind);
    const expected = unique(its.map(({ year }) => year)).map((year) => {
      const rains = its.filter((day) => day.year === year).map(({ rain }) => rain);
      return [kind, year, rains.length, sum(rains)];
    });
    const written = cells(readFileSync(join(project, "out", `${kind}.csv`), "utf8"));
    close(
      written.map(([name, ...numbers]) => [name, ...numbers.map(Number)]),
      expected,
    );
  }
});

test("k-means.ts reaches the centres that Lloyd's algorithm does, in as many iterations", async () => {
  const points = penguins
    .map((it) => ({ x: it["Beak Length (mm)"], y: it["Beak Depth (mm)"] }))
    .filter(({ x }) => x !== null);
  let [centres, before, iterations] = [points.slice(0, 3), [], 0];
  for (; JSON.stringify(centres) !== JSON.stringify(before); iterations++) {
    before = centres;
    const squares = (point) => centres.map(({ x, y }) => (x - point.x) ** 2 + (y - point.y) ** 2);
    const labels = points.map((point) => squares(point).indexOf(Math.min(...squares(point))));
    centres = [0, 1, 2].map((cluster) => {
      const members = points.filter((_, index) => labels[index] === cluster);
      return {
        cluster,
        x: mean(members.map(({ x }) => x)),
        y: mean(members.map(({ y }) => y)),
        penguins: members.length,
      };
    });
  }
  const { exports } = await runExample("k-means.ts");
  close(exports.rows, centres);
  assert.is(exports.loops.fit.iterations, iterations);
});

test("custom-operator.ts finds each year's warmest week", async () => {
  const expected = unique(days.map(({ year }) => year)).map((year) => {
    const its = days.filter((day) => day.year === year);
    const weeks = its.slice(6).map(({ date }, first) => ({
      year,
      lastDay: date,
      mean: mean(its.slice(first, first + 7).map(({ high }) => high)),
    }));
    return weeks.reduce((best, week) => (week.mean > best.mean ? week : best));
  });
  close((await runExample("custom-operator.ts")).exports.rows, expected);
});

test.run();

const { test: withPandas, paths } = withPrograms(suite("examples in pandas"), ["python"]);

withPandas("pandas-fit.json fits each species' line by least squares", async () => {
  const expected = unique(penguins.map(({ Species }) => Species)).map((species) => {
    const its = penguins.filter((it) => it.Species === species && it["Body Mass (g)"] !== null);
    const [xs, ys] = ["Flipper Length (mm)", "Body Mass (g)"].map((column) => its.map((it) => it[column]));
    const dot = (left, right) => sum(left.map((value, index) => value * right[index]));
    const slope = (its.length * dot(xs, ys) - sum(xs) * sum(ys)) / (its.length * dot(xs, xs) - sum(xs) ** 2);
    return { species, penguins: its.length, slope, intercept: mean(ys) - slope * mean(xs) };
  });
  close((await runFile("pandas-fit.json", "--python", paths.python)).outputs.fits, expected);
});

withPandas.run();
