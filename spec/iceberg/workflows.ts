// What the store's specs share.
import { deepStrictEqual } from "node:assert";
import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import * as assert from "uvu/assert";
import { lastCommit } from "../../lib/iceberg/commits/last-commit.ts";
import { pathsOf } from "../../lib/iceberg/commits/commit.ts";
import type { Files } from "../../lib/iceberg/files/files.ts";
import { metadataPaths } from "../../lib/iceberg/layout.ts";
import type { Workflow } from "../../lib/index.ts";

export const plain = (result: unknown) => JSON.parse(JSON.stringify(result));

export function rejection<Thrown = Error>(promise: Promise<unknown>): Promise<Thrown> {
  return promise.then(
    () => assert.unreachable("it should have failed") as never,
    (error) => error,
  );
}

/** A loop over `count` numbers whose body calls `visit`, which is not part of what a store remembers. */
export function visiting(count: number, visit: (n: number) => unknown, end = {}): Workflow {
  return {
    operators: {
      numbers: { type: "range", count },
      start: { type: "loopStart", input: "numbers", each: { rows: 1 } },
      body: { type: "script", input: "start", code: async ({ table, i }) => (await visit(i), table) },
      end: { type: "loopEnd", input: "body", ...end },
    },
    language: "javascript",
  };
}

export const numbers = (count: number) => Array.from({ length: count }, (_, n) => ({ n }));

export const failAt = (at: number) => (n: number) => {
  if (n === at) throw new Error("stopped");
};

/** Two loops, a side input, growing variables, a column that widens, and an output inside the loops. */
export function nested(outer: number, inner: number): Workflow {
  return {
    language: "javascript",
    operators: {
      rows: { type: "range", count: outer, column: "a" },
      side: { type: "range", count: inner, column: "b" },
      outer: {
        type: "loopStart",
        input: "rows",
        initialization: "i = 0; seen = new Set(); const half = (x) => x / 2",
        output: "table.get(i)",
      },
      pairs: { type: "join", left: "outer", right: "side", how: "cross" },
      inner: {
        type: "loopStart",
        input: "pairs",
        initialization: "j = 0; total = 0n",
        output: "table.get(j)",
      },
      value: {
        type: "map",
        input: "inner",
        columns: { v: "half(row.a * row.b) + seen.size", total: "total" },
      },
      innerEnd: {
        type: "loopEnd",
        input: "value",
        update: "j += 1; total += BigInt(i + j)",
        condition: "j < table.numRows",
      },
      named: { type: "map", input: "innerEnd", columns: { name: "`${i}:${row.b}`" } },
      outerEnd: { type: "loopEnd", input: "named", update: "seen.add(i); i += 1", iterationColumn: "round" },
      sum: { type: "aggregate", input: "outerEnd", columns: { v: ["sum", "v"] } },
    },
    outputs: ["outerEnd", "sum", "value"],
  };
}

/** Every file under a folder, with its size. */
export function filesIn(folder: string): Map<string, number> {
  const paths = readdirSync(folder, { recursive: true, encoding: "utf8" }).toSorted();
  return new Map(
    paths.flatMap((path) =>
      statSync(join(folder, path)).isFile() ? [[path, statSync(join(folder, path)).size]] : [],
    ),
  );
}

/** The store holds one commit, just the files that it names, and hints that point at its versions. */
export async function assertTidy(files: Files): Promise<void> {
  const { commit } = await lastCommit(files);
  assert.is((await files.list("commits")).size, 1);
  deepStrictEqual([...(await files.list("tables")).keys()].toSorted(), pathsOf(commit!).toSorted());
  for (const { name, version } of commit!.tables) {
    const { hint, metadata } = metadataPaths(name, version);
    assert.is(new TextDecoder().decode(await files.read(hint)), String(version));
    assert.is(
      JSON.parse(new TextDecoder().decode(await files.read(metadata)))["current-snapshot-id"],
      version,
    );
  }
}
