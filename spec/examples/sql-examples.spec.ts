import { readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { root } from "../builder/type-check.ts";
import { runIn, userProject } from "./user-project.ts";

const project = userProject();
const runExample = (name) => runIn(project, pathToFileURL(join(root, "docs/examples", name)));
const data = (name) => readFileSync(join(root, "node_modules/vega-datasets/data", name), "utf8");

test("report-per-file.ts writes each file's busiest airports", async () => {
  await runExample("report-per-file.ts");
  for (const name of ["flights-2k.json", "flights-5k.json"]) {
    const delays = new Map();
    for (const { origin, delay } of JSON.parse(data(name)))
      delays.set(origin, [...(delays.get(origin) ?? []), delay]);
    const busiest = [...delays]
      .toSorted(([a, x], [b, y]) => y.length - x.length || (a < b ? -1 : 1))
      .slice(0, 3);
    const expected = busiest.map(([origin, all]) => {
      const sorted = all.toSorted((a, b) => a - b);
      return [origin, all.length, (sorted[(all.length - 1) >> 1] + sorted[all.length >> 1]) / 2];
    });
    const lines = readFileSync(join(project, `out/${name}.csv`), "utf8")
      .trim()
      .split("\n")
      .slice(1);
    const written = lines
      .map((line) => line.split(","))
      .map(([, origin, count, delay]) => [origin, +count, +delay]);
    assert.equal(written, expected);
  }
});

test("components.ts finds the networks that merging sets finds", async () => {
  const networks = new Map();
  for (const line of data("flights-airport.csv").trim().split(/\r?\n/).slice(1)) {
    const [a, b, count] = line.split(",");
    if (count <= 6000) continue;
    const merged = new Set([...(networks.get(a) ?? [a]), ...(networks.get(b) ?? [b])]);
    for (const airport of merged) networks.set(airport, merged);
  }
  const expected = [...new Set(networks.values())]
    .map((network) => [...network].map(String).toSorted().join(" "))
    .toSorted();
  assert.ok(expected.length > 1);
  const { exports } = await runExample("components.ts");
  assert.equal(
    exports.rows.map(({ airports }) => airports),
    expected,
  );
});

test.run();
