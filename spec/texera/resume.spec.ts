// What an import draws at random, the key of its pickles and a Split's seed, holds across a resume.
import { suite } from "uvu";
import * as assert from "uvu/assert";
import { type Disk, memoryFiles, storeOn } from "../iceberg/memory-files.ts";
import { withPrograms } from "../support/programs.ts";
import { type Drawing, integers, loopEnd, loopStart, runDrawing, sink } from "./exports.ts";
import { perTuple, udf } from "./udfs.ts";

const upTo = (count: number) => Array.from({ length: count }, (_, n) => n);
const sorted = (rows: { n: number }[]) => rows.map(({ n }) => n).toSorted((a, b) => a - b);

/** The rows of a whole run, and of a resume from each of its commits. Each imports the export anew. */
async function fromEveryCommit(drawing: Drawing, options = {}) {
  const disk: Disk = new Map();
  const disks: Disk[] = [];
  const files = memoryFiles(disk, (path) => path.startsWith("commits/") && disks.push(new Map(disk)));
  const all = [(await runDrawing(drawing, {}, { ...options, store: storeOn(files) })).rows];
  assert.ok(disks.length > 3);
  for (const each of [...disks, disk]) {
    const store = storeOn(memoryFiles(each), { takeOver: true });
    all.push((await runDrawing(drawing, {}, { ...options, store })).rows);
  }
  return all;
}

const splits = suite("an unseeded Split");

splits("its two ports share one draw, though a loop runs between their uses", async () => {
  const results = await fromEveryCommit({
    numbers: integers(upTo(100).join("\n")),
    it: ["Split", { k: 50 }, [["numbers"]]],
    start: loopStart("it", "table if i == 0 else None"),
    end: loopEnd(["start"], "i < 3"),
    all: ["Union", {}, [["end", ["it", 1]]]],
    sink: sink("all"),
  });
  for (const { all } of results) assert.equal(sorted(all), upTo(100));
});

splits("in a loop, each iteration has all rows once, and a draw of its own", async () => {
  const results = await fromEveryCommit({
    numbers: integers(upTo(100).join("\n")),
    start: loopStart("numbers", "table"),
    it: ["Split", { k: 50 }, [["start"]]],
    inner: loopStart("it", "table if j == 0 else None", "j = 0"),
    innerEnd: loopEnd(["inner"], "j < 2", "j += 1"),
    end: loopEnd(["innerEnd", ["it", 1]], "i < 2"),
    sink: sink("end"),
  });
  for (const { end } of results) {
    const [first, second] = [end.slice(0, 100), end.slice(100)];
    assert.equal([sorted(first), sorted(second)], [upTo(100), upTo(100)]);
    assert.not.equal(first, second);
  }
});

splits.run();

const { test: pickles, paths } = withPrograms(suite("pickles"), ["python"]);

pickles("a model from before the resume is still a model, in the loop and after it", async () => {
  const train = perTuple("from statistics import NormalDist", "yield {'model': NormalDist(tuple_['n'])}");
  const results = await fromEveryCommit(
    {
      numbers: integers("1\n2\n3"),
      train: udf(train, [["numbers"]], { model: "binary" }, false),
      start: loopStart("train"),
      tune: udf(perTuple("yield {'model': tuple_['model'] * 10}"), [["start"]]),
      end: loopEnd(["tune"]),
      it: udf(perTuple("yield {'n': int(tuple_['model'].mean)}"), [["end"]], { n: "integer" }, false),
    },
    { python: { executable: paths.python } },
  );
  for (const { it } of results) assert.equal(sorted(it), [10, 20, 30]);
});

pickles.run();
