import { execFileSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { suite } from "uvu";
import * as assert from "uvu/assert";
import { withPrograms } from "../support/programs.ts";
import { temporaryFolder } from "../support/temporary-folder.ts";
import { readPath, rejects } from "./files.ts";

const { test, paths } = withPrograms(suite("files of pandas and pyarrow"), ["python"]);
const script = fileURLToPath(new URL("pandas_files.py", import.meta.url));
let written;

function files() {
  if (written) return written;
  const folder = temporaryFolder();
  const output = execFileSync(paths.python, ["-W", "ignore", script, folder], { encoding: "utf8" });
  return (written = { folder, ...JSON.parse(output) });
}
const read = (path) => readPath(files().folder, path);
const columns = async (path) => {
  const { names, rows } = await read(path);
  return names.map((name) => [name, ...rows.map((row) => row[name])]);
};
const SALES = ["sales", 5, 6, 7];

for (const format of ["parquet", "feather"]) {
  test(`an index is a column in ${format}, unless it only counts the rows`, async () => {
    assert.equal(await columns(`plain.${format}`), [SALES]);
    assert.equal(await columns(`years.${format}`), [["year", 2024, 2025, 2026], SALES]);
    assert.equal(await columns(`uneven.${format}`), [SALES, ["year", 1, 2, 9]]);
    assert.equal(await columns(`tail.${format}`), [
      ["__index_level_0__", 1, 2],
      ["sales", 6, 7],
    ]);
    assert.equal(await columns(`[ht][ea][ai][dl].${format}`), [SALES, ["__index_level_0__", 0, 1, 2]]);
    assert.equal(await columns(`stale.${format}`), [["sales", 6, 7]]);
  });

  test(`periods in ${format} read as pandas prints them`, async () => {
    assert.equal(await columns(`months.${format}`), [SALES, ["month", "2026-01", "2026-02", "2026-03"]]);
    assert.equal((await read(`periods.${format}`)).rows, files().periods);
  });
}

test("periods that are categories are text too", async () => {
  assert.equal(await columns("categories.feather"), [["M", "1969-11", "2026-02", null]]);
});

test("a named index that partitions have lost is pointed out", async () => {
  assert.match((await read("shops")).warnings, /index "year" is left out.*index=True/);
  assert.equal((await columns("kept"))[1], ["year", 2024, 2026, 2025]);
});

test("INT96 is read in nanoseconds unless it holds a year beyond them", async () => {
  const [first, near, far] = ["2026-01-01", "2026-12-31", "9999-12-31"].map((day) => `${day}T00:00:00.000`);
  assert.equal((await read("int96-near.parquet")).types, ["Timestamp<NANOSECOND>"]);
  assert.equal(await columns("int96-far.parquet"), [["at", first, far]]);
  assert.equal(await columns("int96-*.parquet"), [["at", first, far, first, near]]);
});

test("pages of every encoding and of unlike lengths give the same rows", async () => {
  for (const name of ["delta", "overflow", "version2"])
    assert.equal((await read(`${name}.parquet`)).rows, files().mixed);
});

test("a long text that a page repeats comes in batches of bounded size", async () => {
  const { batches } = await read("repeats.parquet");
  assert.equal(
    batches.map((batch) => batch.numRows),
    [419, 419, 162],
  );
});

test("old and new forms of Arrow are read, or refused by their cause", async () => {
  assert.equal(await columns("legacy.arrow"), [["c", 1, 2]]);
  for (const bits of [32, 64])
    assert.equal(await columns(`decimal${bits}.arrow`), [["c", "-1.5", null, "2.5"]]);
  await rejects(read("union.arrow"), /column "c" is a union as Arrow wrote it before 1.0/);
  await rejects(read("runs.arrow"), /column "c" is run-end encoded/);
  await rejects(read("views.arrow"), /column "c" is a list view/);
});

test.run();
