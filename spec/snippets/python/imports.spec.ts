import { readdirSync, readFileSync } from "node:fs";
import { test } from "uvu";
import * as assert from "uvu/assert";

const folder = new URL("../../../lib/snippets/python/dalsegno/", import.meta.url);

function importsOf(module: string): string[] {
  const source = readFileSync(new URL(`${module}.py`, folder), "utf8");
  return [...source.matchAll(/^ *from \.(\w*) import (.+)/gm)].flatMap(
    ([, from, names]) => from || names!.split(", "),
  );
}

test("no module of the Python package imports itself by way of others, even within a function", () => {
  const cleared = new Set<string>();
  function visit(module: string, path: readonly string[]): void {
    assert.not.ok(path.includes(module), [...path, module].join(" imports "));
    if (!cleared.has(module)) for (const next of importsOf(module)) visit(next, [...path, module]);
    cleared.add(module);
  }
  for (const name of readdirSync(folder)) if (name.endsWith(".py")) visit(name.slice(0, -3), []);
});

test.run();
