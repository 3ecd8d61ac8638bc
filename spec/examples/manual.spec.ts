// Each `ts` block of these pages is a whole program, and the `text` block after it is what it prints.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { formatWithOptions } from "node:util";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { root, typeCheck } from "../builder/type-check.ts";
import { runIn, userProject } from "./user-project.ts";

const pages = [
  "docs/builder.md",
  "docs/guarantees.md",
  "docs/opentelemetry.md",
  "docs/operators.md",
  "docs/steps.md",
];

const blocks = pages.flatMap((page) => {
  const markdown = readFileSync(join(root, page), "utf8");
  return [...markdown.matchAll(/^```(\w*)\n(.*?)^```$/gms)].map(({ 1: language, 2: text = "", index }) => ({
    place: `${page}:${markdown.slice(0, index).split("\n").length}`,
    language,
    text,
  }));
});

const programs = blocks.flatMap(({ place, language, text }, index) =>
  language === "ts"
    ? [{ place, text, file: `${place.replace(/\W/g, "-")}.ts`, printed: blocks[index + 1] }]
    : [],
);

const project = userProject({
  "tsconfig.json": readFileSync(join(root, "docs/examples/tsconfig.json"), "utf8"),
  ...Object.fromEntries(programs.map(({ file, text }) => [file, text])),
});

test("every block is a program or its output, and the programs compile", () => {
  assert.ok(programs.length >= pages.length);
  assert.equal(
    blocks.map(({ language }) => language),
    programs.flatMap(() => ["ts", "text"]),
  );
  assert.is(typeCheck(project), "");
});

for (const { place, file, printed } of programs) {
  test(`${place} prints what the page says`, async () => {
    const { logged } = await runIn(project, pathToFileURL(join(project, file)));
    const lines = logged.map((values) => `${formatWithOptions({ colors: false }, ...values)}\n`);
    assert.is(lines.join(""), printed?.text);
  });
}

test.run();
