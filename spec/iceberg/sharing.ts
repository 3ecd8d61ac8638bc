// What must hold wherever several processes can reach one store.
import type { Test } from "uvu";
import * as assert from "uvu/assert";
import { openFiles } from "../../lib/iceberg/files/open-files.ts";
import { icebergStore, type S3Options } from "../../lib/iceberg/index.ts";
import { run } from "../../lib/index.ts";
import { assertTidy, numbers, plain, rejection, visiting } from "./workflows.ts";

export function testSharing<Context>(
  test: Test<Context>,
  newPlace: () => { location: string; s3?: S3Options },
): void {
  test("files are written, listed, read and removed", async () => {
    const { location, s3 } = newPlace();
    const files = await openFiles(location, s3);
    for (const path of ["a/b/c", "a/d", "a/d", "ab/e"]) await files.write(path, Buffer.from(path));
    assert.equal(Object.fromEntries(await files.list("a")), { "a/b/c": 5, "a/d": 3 });
    for (const path of ["a/d", "a/d"]) await files.remove(path);
    assert.equal(
      [await files.read("a/d"), String(Buffer.from((await files.read("ab/e"))!))],
      [undefined, "ab/e"],
    );
    assert.is((await files.list("none")).size, 0);
  });

  test("of those who create one file at once, exactly one does", async () => {
    const { location, s3 } = newPlace();
    const files = await openFiles(location, s3);
    const created = await Promise.all(numbers(8).map(({ n }) => files.create("a/b", Uint8Array.of(n))));
    assert.is(created.filter(Boolean).length, 1);
    assert.equal([...(await files.read("a/b"))!], [created.indexOf(true)]);
  });

  test("of runs that start at once, one goes on and the others are refused", async () => {
    const { location, s3 } = newPlace();
    const refusals: string[] = [];
    let allRefused: () => void;
    const held = new Promise<void>((resolve) => (allRefused = resolve));
    const attempt = () =>
      run(
        visiting(3, () => held),
        { store: icebergStore(location, { s3 }) },
      ).then(plain, ({ name, message }) => {
        if (refusals.push(`${name}: ${message}`) === 3) allRefused();
      });
    const results = (await Promise.all(numbers(4).map(attempt))).filter(Boolean);
    assert.equal(
      results.map(({ outputs }) => outputs.end),
      [numbers(3)],
    );
    for (const refusal of refusals)
      assert.match(refusal, new RegExp(`^WorkflowError: .* is in use by process ${process.pid} `));
  });

  test("a frozen run that is taken over cannot commit again", async () => {
    const { location, s3 } = newPlace();
    const on = (visit, more = {}) =>
      run(visiting(12, visit), { store: icebergStore(location, { s3, commitEvery: 0, ...more }) });
    const visited: number[] = [];
    const late = on((n) => n === 2 && on((next) => visited.push(next), { takeOver: true }));
    assert.match((await rejection(late)).message, "Another process has taken over the store");
    assert.equal(visited, [2, 3, 4, 5, 6, 7, 8, 9, 10, 11]);
    assert.equal(plain(await on(() => assert.unreachable())).outputs.end, numbers(12));
    await assertTidy(await openFiles(location, s3));
  });
}
