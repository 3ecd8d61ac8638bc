import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { root } from "../run/builder/type-check.ts";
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
  const [lines, roots, squares, called] = results;
  const [totals, growth] = results.slice(-2);
  assert.equal(growth[1], { n: 1, factor: 1.1 });
  assert.equal(
    lines.map(({ twice }) => twice),
    [2, 4, 6],
  );
  assert.ok(Math.abs(roots[0].guess - Math.SQRT2) < 1e-12);
  assert.equal(
    squares.map(({ square }) => square),
    [0, 1, 4, 9, 16, 25, 36, 49],
  );
  assert.equal(
    called.map(({ n, failed_message }) => failed_message ?? n),
    [0, 1, 3, "Error: busy"],
  );
  assert.equal(totals, [{ city: "Oslo", total: 12 }]);
});

test("the programs of the page on running work", async () => {
  const [first, second] = blocksOf("docs/running.md", "ts");
  const project = userProject({ "first.ts": first, "second.ts": second });
  const logged = async (file) => (await runIn(project, pathToFileURL(join(project, file)))).logged.flat();
  assert.equal(JSON.parse((await logged("first.ts"))[0]).outputs.end.at(-1), { n: 2, chunk: 1 });
  assert.equal(
    (await logged("second.ts")).filter((value) => typeof value === "object"),
    [{ start: { i: 1 } }],
  );
});

test("every link between pages leads somewhere, and the README lists every page", () => {
  const pages = readdirSync(join(root, "docs")).flatMap((name) =>
    name.endsWith(".md") ? [`docs/${name}`] : [],
  );
  const broken = ["README.md", "docs/examples/README.md", ...pages].flatMap((page) =>
    [...textOf(page).matchAll(/\]\((?!https?:)([^)#\s]+)[^)]*\)/g)]
      .filter(([, target]) => !existsSync(join(root, dirname(page), target)))
      .map(([, target]) => `${page}: ${target}`),
  );
  assert.equal(broken, []);
  assert.equal(
    pages.filter((page) => !textOf("README.md").includes(`(${page})`)),
    [],
  );
});

test.run();
