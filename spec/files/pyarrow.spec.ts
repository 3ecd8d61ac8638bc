import { execFileSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { suite } from "uvu";
import * as assert from "uvu/assert";
import { withPrograms } from "../support/programs.ts";
import { temporaryFolder } from "../support/temporary-folder.ts";
import { contextIn, readPath, writePath } from "./files.ts";

const { test, paths } = withPrograms(suite("pyarrow"), ["python"]);
const script = fileURLToPath(new URL("pyarrow_files.py", import.meta.url));
const python = (...args: string[]) =>
  execFileSync(paths.python, [script, ...args], { encoding: "utf8" })
    .trim()
    .split("\n");

test("what pyarrow writes is read, and written again, without a change that pyarrow can see", async () => {
  const folder = temporaryFolder();
  const names = python("write", folder);
  for (const name of names) {
    const { batches } = await readPath(folder, name);
    for (const format of ["parquet", "arrow"])
      await writePath(contextIn(folder), `copies/${name}.${format}`, batches);
  }
  assert.is(python("compare", folder).length, 2 * names.length);

  const [first] = (await readPath(folder, "snappy.parquet")).rows;
  assert.equal(
    [first?.uint64, first?.wide, first?.nanos, first?.["a.b"]],
    [
      "18446744073709551615",
      "-1234567890123456789012345678.0123456789",
      "1969-12-31T23:59:59.999999999",
      "é😀",
    ],
  );
});

test.run();
