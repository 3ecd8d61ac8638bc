// Whatever a user looks up is in the manual, and every link leads to it.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { OPTIONS_PAGE, optionsPage } from "../../scripts/options-page.ts";
import { root } from "../builder/type-check.ts";

const textOf = (page) => readFileSync(join(root, page), "utf8");
const pagesIn = (folder) =>
  readdirSync(join(root, folder)).flatMap((name) => (name.endsWith(".md") ? [`${folder}/${name}`] : []));
const anchorsOf = (page) =>
  [...textOf(page).matchAll(/^#+ (.*)$/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replaceAll(" ", "-")
      .replaceAll(/[^\w-]/g, ""),
  );

const reference = pagesIn("docs");
const wordsInCode = new Set(
  reference.flatMap(
    (page) =>
      textOf(page)
        .match(/```[^]*?```|`[^`]+`/g)
        ?.join(" ")
        .match(/\w+/g) ?? [],
  ),
);
const missing = (names) => names.filter((name) => !wordsInCode.has(name));

test("every link leads to a file, and to its heading", () => {
  const pages = [
    "README.md",
    "CHANGELOG.md",
    ...reference,
    ...pagesIn("docs/guide"),
    ...pagesIn("docs/examples"),
  ];
  const broken = pages.flatMap((page) =>
    [...textOf(page).matchAll(/\]\((?!https?:)([^)#\s]*)(?:#([^)]+))?\)/g)]
      .filter(([, path, anchor]) => {
        const target = path ? join(dirname(page), path) : page;
        return !existsSync(join(root, target)) || (anchor && !anchorsOf(target).includes(anchor));
      })
      .map(([link]) => `${page}: ${link}`),
  );
  assert.equal(broken, []);
});

test("the README lists every page of the reference, and the guide's index every page of the guide", () => {
  for (const [index, pages] of Object.entries({
    "README.md": reference,
    "docs/guide/README.md": pagesIn("docs/guide"),
  })) {
    const isListed = (page) =>
      page === index || textOf(index).includes(`(${relative(dirname(index), page)})`);
    assert.equal(
      pages.filter((page) => !isListed(page)),
      [],
    );
  }
});

test("the reference names every export", async () => {
  for (const entry of Object.values(JSON.parse(textOf("package.json")).exports)) {
    if (entry.default)
      assert.equal(
        missing(Object.keys(await import(new URL(`../../${entry.default}`, import.meta.url).href))),
        [],
      );
  }
});

test("the page of options is what `npm run docs` writes", async () => {
  assert.fixture(readFileSync(OPTIONS_PAGE, "utf8"), await optionsPage());
});

test("the README shows the workflow of `npm start`", () => {
  assert.ok(textOf("README.md").includes(textOf("docs/examples/nested-loop.json")));
});

test.run();
