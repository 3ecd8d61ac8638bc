import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { Ajv } from "ajv";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { builtIn } from "../../lib/operators/built-in.ts";
import { portsOf, readOperator } from "../../lib/workflow/read-operator.ts";
import { readWorkflow } from "../../lib/workflow/read-workflow.ts";
import { listFiles } from "../../scripts/build/list-files.ts";

const schema = createRequire(import.meta.url)("dalsegno/schema.json");
const fitsSchema = new Ajv({ strict: true, strictRequired: false }).compile(schema);

const scalars = [undefined, null, true, -1, 0, 1, 1.5, 1025, 2 ** 53, "", "a", "ab", '"', ",", "\n"];
const words = ["python", "csv", "dmy", "keep", "last", "merge", "cross", "integer", "sum", "5s", "5"];
const lists = [
  [],
  ["a"],
  ["a", "b"],
  [1],
  ["count"],
  ["sum"],
  ["sum", "a"],
  ["sum", "a", "b"],
  ["mode", "a"],
];
const simple = [...scalars, ...words, ...lists];
const objects = ["a", "rows", "group", "times", "column", "attempts", "variable"].flatMap((key) =>
  simple.map((it) => ({ [key]: it })),
);
const mixed = [
  { rows: 1, times: 1 },
  { column: "a", descending: true },
  { column: "a", descending: "yes" },
  { rows: { variable: "a" } },
  { a: { variable: "a" } },
  { count: 1, per: "1s" },
  { attempts: 2, delay: 5, factor: 0.5 },
  { a: { type: "float" } },
  { a: { type: "real" } },
];
const samples = [...simple, ...objects, ...mixed, ...[...objects, ...mixed].map((object) => [object])];

for (const definition of builtIn) {
  const { type } = definition;
  const ports = portsOf(definition);
  const definitions = new Map([[type, definition]]);
  const least = Object.entries(definition.properties ?? {}).map(([key, property]) => [
    key,
    samples.find((sample) => !("issues" in property["~standard"].validate(sample))),
  ]);
  const links = Object.entries(ports).map(([port, kind]) => [port, kind === "dependees" ? {} : "a"]);

  test(`the schema and the validator agree on every sample for every key of ${type}`, () => {
    // What no single property shows is beyond a schema.
    const whole = { ...definition };
    definition.check = undefined;
    const verdicts = new Set();
    for (const key of [
      ...Object.keys({ ...ports, ...definition.properties }),
      "type",
      "language",
      ...(["limit", "input", "loopEnd"].includes(type) ? ["retry", "timeout", "rate"] : []),
      "colour",
    ]) {
      for (const sample of samples) {
        // Nor does it know the shortest and the longest duration.
        if (key === "timeout" && (sample === 0 || sample === 2 ** 53)) continue;
        const text = JSON.stringify({ type, ...Object.fromEntries([...links, ...least]), [key]: sample });
        const entry = JSON.parse(text);
        let valid = true;
        readOperator("id", entry, definitions, "python", () => (valid = false));
        assert.is(
          fitsSchema({ operators: { id: entry } }),
          valid,
          `${text} is ${valid ? "valid" : "refused"}`,
        );
        verdicts.add(valid);
      }
    }
    Object.assign(definition, whole);
    assert.is(verdicts.size, 2);
  });
}

test("the schema and the validator agree on a workflow's own keys", () => {
  for (const key of ["operators", "outputs", "parameters", "language", "version", "colour"]) {
    for (const sample of samples) {
      const one = { type: "range", count: 1 };
      const operators = Object.fromEntries(["a", "b", "count", "sum", "mode"].map((id) => [id, one]));
      const text = JSON.stringify({ $schema: "schema.json", operators, [key]: sample });
      const workflow = JSON.parse(text);
      let valid = false;
      try {
        valid = readWorkflow(workflow).problems.length === 0;
      } catch (error) {
        assert.is((error as Error).name, "WorkflowError");
      }
      assert.is(fitsSchema(workflow), valid, text);
    }
  }
});

test("every workflow among the cases and the examples that the validator accepts fits the schema", () => {
  const workflows = ["spec/cases", "docs/examples"]
    .map((folder) => join(import.meta.dirname, "../..", folder))
    .flatMap((folder) => listFiles(folder).map((name) => join(folder, name)))
    .filter((path) => path.endsWith(".json"))
    .flatMap((path) => {
      try {
        const file = JSON.parse(readFileSync(path, "utf8"));
        const workflow = file.workflow ?? file;
        return readWorkflow(workflow).graph ? [{ path, workflow }] : [];
      } catch {
        return [];
      }
    });
  assert.ok(workflows.length > 20, `only ${workflows.length} were found`);
  for (const { path, workflow } of workflows) assert.ok(fitsSchema(workflow), path);
});

test("every key of every operator has a description for the editor to show", () => {
  const bare = builtIn.flatMap(({ type }) =>
    Object.entries(schema.definitions[type].properties).flatMap(([key, it]) =>
      /"description"|^\{"\$ref"/.test(JSON.stringify(it)) ? [] : `${type}.${key}`,
    ),
  );
  assert.equal(bare, []);
});

test.run();
