import * as assert from "uvu/assert";
import { isFatal } from "../../../actors/fatal.ts";
import type { Opaque } from "../../../lib/tables/opaque.ts";
import { assertResumes, type Habit, resumedAt } from "../resuming.ts";
import { failure, onBoth, onEachPandas, Python, statements, tableFrom, THREE } from "./harness.ts";

type Habits = Record<string, Omit<Habit, "expected"> & Partial<Habit>>;
const expected = [1, 2, 3, 4];

const plain: Habits = {
  "imports and definitions in update": {
    initialization: "i = 0",
    update: `if i == 0:
    import math, os.path as paths
    from operator import neg
    def after(k=1): return i + k
    same = lambda n: n
    class Box: scale = 1
seen = same(neg(-math.floor(after()))) * Box.scale * len(paths.sep)
i += 1`,
  },
  "a bound method": { initialization: "items = []\nadd = items.append", update: "add(0)\nseen = len(items)" },
  "a closure, a default, a partial and a class attribute": {
    initialization: `import functools
def counter(n=0):
    def count():
        nonlocal n
        n += 1
        return n
    return count
count, items = counter(), []
def add(into=items): into.append(0)
size = functools.partial(len, items)
class Tally: n = 0`,
    update: "add()\nTally.n += 1\nseen = min(count(), size(), len(items), Tally.n)",
  },
  "attributes that a class gains, and code that is swapped in it": {
    initialization: `from abc import ABC
from secrets import choice
def one(): return 1
def more(): return Tally.n + 1
class Tally(ABC):
    after, table = one, {'more': more}
    size = property(len)`,
    update: "seen = Tally.n = Tally.after()\nTally.after = Tally.table['more']",
  },
  "what a special method, a property and a base class hold": {
    initialization: `def make(reads: list):
    class Base: calls: list = []
    class Tally(Base):
        def __init__(self, made: list = []):
            super().__init__()
            self.made = made
        @property
        def reads(self) -> list: return reads
    return Tally
Tally = make([])`,
    update: "seen = min(each.append(0) or len(each) for each in (Tally.calls, Tally().made, Tally().reads))",
  },
  "a part of an outer loop's variable": {
    outer: "lists = {'a': ([], 1)}",
    initialization: "mine = lists['a'][0]",
    update: "mine.append(0)\nseen = len(lists['a'][0])",
  },
  "a parameter that is changed in place": {
    given: () => ({ settings: { items: [] } }),
    initialization: "mine = settings['items']",
    update: "mine.append(0)\nseen = len(settings['items'])",
  },
  "a deleted variable": {
    initialization: "first, n = True, 0",
    update: "seen = n = 1 if globals().pop('first', False) else n + 1",
  },
  "the seeded global generator": {
    initialization:
      "import random\nrandom.seed(1)\ndraws = [random.random() for _ in range(5)]\nrandom.seed(1)",
    update: "seen = draws.index(random.random()) + 1",
  },
  "a decorated function that update makes each time": {
    initialization: "import functools\nseen = 0",
    update: "@functools.cache\ndef after(n): return n + 1\nseen = after(seen)",
  },
};

for (const { test, options } of onBoth("resuming")) {
  for (const [title, habit] of Object.entries(plain))
    test(`${title} gives the same`, ({ python }) =>
      assertResumes(python.host, "python", { expected, ...habit }));

  test("code that cannot come back fails by name when it is used", async ({ python }) => {
    const update = "if not seen: after = (lambda k: lambda: seen + k)(1)\nseen = after()";
    const resumed = () =>
      resumedAt(python.host, "python", { initialization: "seen = 0", update, expected }, [2]);
    assert.match((await failure(resumed)).message, "the variable 'after' could not be stored");
  });

  test("data in code that cannot be saved is refused by name, at the loop's entry", async ({ python }) => {
    for (const [place, source] of Object.entries({
      "after.self": "import itertools\nafter = itertools.count(1).__next__",
      "Held.model": "class Held: model = Model()",
      "fit.default 0": "def fit(model=Model()): pass",
      "fit.model": "fit = (lambda model: lambda: model)(Model())",
    })) {
      const initialization = statements(`class Model: pass\n${source}`, "initialization");
      const error = await failure(() =>
        python.host.createNamespace(THREE, []).initialize(initialization, true),
      );
      assert.match(error.message, new RegExp(`cannot save the variable '${place}'.*--pickle`));
      assert.ok(isFatal(error));
    }
  });

  test("with pickle, objects go on as they were, and share what they shared", async ({ python }) => {
    await python.close();
    const [pickling, plain] = [await Python.open({ ...options, pickle: true }), await Python.open(options)];
    const initialization = `from dataclasses import dataclass, field
@dataclass
class Model: items: list = field(default_factory=list)
first = []
before, after = Model(first), Model()
last, twin = after.items, Model(after.items)
class Held: model = Model()
mine = shared`;
    await assertResumes(pickling.host, "python", {
      outer: "class Box: n = 0\nshared = Box()",
      initialization,
      update: `for model in (before, after, Held.model): model.items.append(0)
mine.n += 1
seen = min(shared.n, *map(len, (first, last, twin.items, Held.model.items))) if type(twin) is Model else 0`,
      expected,
    });
    const source = "import argparse\nmodel = argparse.Namespace()";
    const saved = await (await pickling.enter(source)).save();
    const refusal = await failure(async () => (await plain.enter(source)).restore(saved));
    assert.match(refusal.message, /'model'.*nothing is unpickled without/);
    const ended = plain.host.createNamespace(tableFrom([]), []);
    await ended.restore(saved);
    await ended.restore(await ended.save());
    assert.is(((await ended.read()).model as Opaque).description, "<Python Namespace>");
    await Promise.all([pickling.close(), plain.close()]);
  });

  test("the names of setup are seen everywhere, and are not saved", async ({ python }) => {
    const setup = statements(
      "class Client:\n  def __init__(self): self.key = key\nclient = Client()",
      "setup",
      false,
    );
    await python.host.setUp!(setup, { key: "hush" });
    const source = "def send(to=client): return to.key\nalias = client";
    const saved = await (
      await python.enter(source, THREE, [{ values: { headers: { key: "hush" } } }])
    ).save();
    assert.not.match(saved, "hush");
    const namespace = await python.enter(source);
    await namespace.restore(saved);
    assert.equal(
      await python.cells("[client.key, alias.key, send()].count('hush')", THREE, [{ namespace }]),
      [3, 3, 3],
    );
    assert.equal(await python.cells("client", THREE, [{ values: { client: 1 } }]), [1, 1, 1]);
  });

  test("a generator counts as seeded whatever code seeded it, and not for being drawn from", async ({
    python,
  }) => {
    await python.enter("import random\nrandom.random()");
    assert.equal(python.host.seededOutside!([]), []);
    await python.enter("from random import seed as sow\nsow(1)");
    assert.equal(python.host.seededOutside!([]), ["random"]);
    assert.equal(python.host.seededOutside!([statements("")]), []);
  });

  test("an inner loop that has ended can be saved after the outer one has bound a new name", async ({
    python,
  }) => {
    const outer = await python.enter("");
    const inner = await python.enter("mine = []", undefined, [{ namespace: outer }]);
    await outer.advance({ update: statements("later = []"), condition: undefined, result: undefined });
    assert.equal(JSON.parse(await inner.save()), [["mine", ["list"]]]);
  });

  test("digests tell a change in place from a reading", async ({ python }) => {
    const namespace = await python.enter(
      "import random\nclass Box: pass\nrng, items, other, box, idle = random.Random(1), [], {1}, Box(), Box()",
    );
    const before = await namespace.digests();
    await python.script("box.n = 1\nrng.random()\nitems.append(len(other))\noutput = None", undefined, [
      { namespace },
    ]);
    const changed = [...(await namespace.digests())].filter(([name, digest]) => before.get(name) !== digest);
    assert.equal(
      changed.map(([name]) => name),
      ["rng", "items", "box"],
    );
  });

  test("a variable that is too large is refused by name", async ({ python }) => {
    const namespace = await python.enter("big = [bytes(2 ** 20)] * 2 + [bytes(200 * 2 ** 20)]");
    assert.match((await failure(() => namespace.save())).message, /'big'.*over the limit/);
  });

  test.run();
}

const NP = "import numpy as np, pandas as pd\n";
const withPandas: Habits = {
  "rows dropped from table in place": {
    initialization: "same = table",
    update: "table.drop(table.index[0], inplace=True)\nseen = int(same.iloc[0]['n'])",
  },
  "a table that initialization changed too": {
    initialization: "table['m'] = 0",
    update: "table['m'] += 1\nseen = int(table.m[0])",
  },
  "a slice of an array": {
    initialization: `${NP}p = np.zeros(4)\nw = p[:2]`,
    update: "p[:] += 1\nseen = int(w.sum()) // 2",
  },
  "views whose array has no name": {
    initialization: `${NP}a = np.zeros((3, 4), 'i2').T[::-1]\nb = {'part': a[1:, 1]}`,
    update: "a += 1\nseen = int(b['part'][0])",
  },
  "a row of an outer loop's matrix": {
    outer: `${NP}grid = np.zeros((2, 3), order='F')`,
    initialization: "line = grid[1]",
    update: "line += 1\nseen = int(grid[1, 2] + grid[0].sum())",
  },
  "an array that looks into a DataFrame": {
    initialization: `${NP}frame = pd.DataFrame({'a': [0, 0], 'b': [0, 0]})\nlook = frame['b'].to_numpy()`,
    update: "frame.iloc[0, 1] += 1\nseen = int(look[0])",
  },
  "a view of an array of objects": {
    initialization: `${NP}cells = np.array([[0, 'a'], [0, 'b']], object)\nfirst = cells[::-1, 0]`,
    update: "cells[1, 0] += 1\nseen = first[0]",
  },
  "an array that looks into an outer loop's DataFrame": {
    outer: `${NP}frame = pd.DataFrame(np.zeros((3, 2), int), copy=False)`,
    initialization: "look = frame[1].to_numpy()[::-2]",
    update: "frame.iloc[2, 1] += 1\nseen = int(look[0])",
  },
  "a matrix that looks into an outer loop's DataFrame": {
    outer: `${NP}frame = pd.DataFrame(np.zeros((3, 4), int), copy=False)`,
    initialization: "all, part, row = frame.to_numpy(), frame.values.T[::-2, 1:], frame.values[2]",
    update: "frame.iloc[2, 1] += 1\nseen = int(min(all[2, 1], part[1, 1], row[1]) + part[0].sum())",
  },
  "a matrix that looks into an outer loop's DataFrame of lists": {
    outer: `${NP}frame = pd.DataFrame({'a': [0.0, 0.0], 'b': [0.0, 0.0]})`,
    initialization: "numbers = frame.to_numpy()",
    update: "frame.iloc[0, 1] += 1\nseen = int(numbers[0, 1])",
  },
  "numpy's generators": {
    initialization: `${NP}draws = list(np.random.default_rng(1).random(5))
rng = np.random.default_rng(1)
olds = list(np.random.RandomState(1).rand(5))
np.random.seed(1)`,
    update: "seen = min(draws.index(rng.random()), olds.index(np.random.rand())) + 1",
  },
  "a zoned timestamp, which has a pytz zone on pandas 2": {
    initialization: `${NP}at = pd.Timestamp('2026-03-27 12:00', tz='Europe/Paris')
plain, days = at.to_pydatetime(), pd.Series([at])
others = [pd.Timestamp('2026-01-01', tz=zone) for zone in ('UTC', 'Etc/GMT+5', 3600)]`,
    update:
      "at += pd.Timedelta(days=1)\nseen = f'{at:%H %Z} {plain:%z} {days[0].hour} {others[1]:%z} {others[2]:%z}'",
    expected: ["12 CET", "13 CEST", "13 CEST"].map((time) => `${time} +0100 12 -0500 +0100`),
  },
};

for (const { test, options } of onEachPandas("resuming arrays")) {
  for (const [title, habit] of Object.entries(withPandas))
    test(`${title} gives the same`, ({ python }) =>
      assertResumes(python.host, "python", { expected, ...habit }));

  test("an array that cannot go on looking into an outer DataFrame is refused by name", async ({
    python,
  }) => {
    const outer = await python.enter(`${NP}frame = pd.DataFrame(np.arange(1, 7).reshape(3, 2), copy=False)`);
    const inner = await python.enter("flat = frame.values.ravel()", THREE, [{ namespace: outer }]);
    assert.match((await failure(() => inner.save())).message, /'flat'.*take a \.copy\(\)/);
  });

  test("a column follows its table exactly when it does in a plain run", async ({ python }) => {
    const habit = {
      initialization: "column = table['n']",
      update: "table.iloc[0, 0] += 1\nseen = int(column[0])",
      expected,
    };
    const inPlainRun = await resumedAt(python.host, "python", habit, []);
    await assertResumes(python.host, "python", { ...habit, expected: inPlainRun });
  });

  for (const dtype of ["object", "string", "Int64", "category"])
    test(`a column of type ${dtype} follows its DataFrame, or an outer loop's, as in a plain run`, async ({
      python,
    }) => {
      const frame = `${NP}frame = pd.DataFrame({'k': 1.5, 'a': ['0', '1', '2', '3', '4', None]}).astype({'a': '${dtype}'})`;
      const column = "column, i = frame['a'], 0";
      const update = "i += 1\nframe.iloc[0, 1] = frame.iloc[i, 1]\nseen = int(column[0])";
      const follows = (await python.variables(`${NP}old = pd.__version__ < '3'`)).old;
      for (const habit of [
        { initialization: `${frame}\n${column}` },
        { outer: frame, initialization: column },
      ])
        await assertResumes(python.host, "python", {
          ...habit,
          update,
          expected: follows ? expected : [0, 0, 0, 0],
        });
    });

  test("a column of zoned timestamps follows its DataFrame as in a plain run", async ({ python }) => {
    const habit = {
      initialization: `${NP}frame = pd.DataFrame({'at': pd.date_range('2026', periods=2, tz='Europe/Paris')})
column = frame['at']`,
      update: "frame.iloc[0, 0] += pd.Timedelta(hours=1)\nseen = column[0].hour",
      expected,
    };
    await assertResumes(python.host, "python", {
      ...habit,
      expected: await resumedAt(python.host, "python", habit, []),
    });
  });

  test("numpy's generator counts as seeded only in the run that seeded it", async ({ python }) => {
    await python.enter(`${NP}np.random.randn()`);
    assert.equal(python.host.seededOutside!([]), []);
    await python.enter(`${NP}getattr(np.random, 'se' + 'ed')(1)`);
    assert.equal(python.host.seededOutside!([]), ["numpy.random"]);
    await python.close();
    const next = await Python.open(options);
    await next.enter(NP);
    assert.equal(next.host.seededOutside!([]), []);
    await next.close();
  });

  test("a table that is only read is not saved, nor the rest of an array that a slice was cut from", async ({
    python,
  }) => {
    const namespace = await python.enter(`${NP}few = np.zeros(10 ** 5)[:2]`);
    await namespace.advance({
      update: statements("total = int(table.n.sum())"),
      condition: undefined,
      result: undefined,
    });
    assert.ok((await namespace.save()).length < 200);
  });

  test.run();
}
