import { readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { root } from "../builder/type-check.ts";
import { report } from "../support/report.ts";
import { runIn, userProject } from "./user-project.ts";

const textOf = (page) => readFileSync(join(root, page), "utf8");
const blocksOf = (page, language) =>
  [...textOf(page).matchAll(new RegExp(`^\`\`\`${language}\\n(.*?)^\`\`\`$`, "gms"))].map(([, text]) => text);

test("the workflows of the loop and workflow pages give what the pages mean", async () => {
  const results = [];
  for (const text of ["loops", "concurrency", "failures", "workflows"].flatMap((page) =>
    blocksOf(`docs/${page}.md`, "json"),
  )) {
    results.push(Object.values((await report(JSON.parse(text))).outputs).flat());
  }
  const [lines, squares, called, growth] = results;
  assert.equal(growth[1], { n: 1, factor: 1.1 });
  assert.equal(
    lines.map(({ twice }) => twice),
    [2, 4, 6],
  );
  assert.equal(
    squares.map(({ square }) => square),
    [0, 1, 4, 9, 16, 25, 36, 49],
  );
  assert.equal(
    called.map(({ n, failed_message }) => failed_message ?? n),
    [0, 1, 3, "Error: busy"],
  );
});

test("the program of the page on running works", async () => {
  const project = userProject({ "first.ts": blocksOf("docs/running.md", "ts")[0] });
  const { logged } = await runIn(project, pathToFileURL(join(project, "first.ts")));
  assert.equal(JSON.parse(logged[0][0]).outputs.end.at(-1), { n: 2, chunk: 1 });
});

test.run();
