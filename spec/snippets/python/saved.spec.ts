import * as assert from "uvu/assert";
import { tableOf } from "../../../lib/tables/table-of.ts";
import { Timestamp } from "../../../lib/tables/value.ts";
import {
  expression,
  failure,
  onBoth,
  onCpython,
  type Python,
  rows,
  statements,
  tableFrom,
} from "./harness.ts";

const IMPORTS = `
from collections import *
from datetime import *
from decimal import Decimal
from fractions import Fraction
del MINYEAR, MAXYEAR, UTC`;

const TABLE = tableFrom([
  { id: 2n ** 60n + 1n, x: 0.5, at: new Timestamp(1_000_000_001n, "UTC") },
  { id: 7, x: null, at: null },
]);

/** A namespace that knows the variables only through their saved text. */
async function restored(python: Python, source: string) {
  const saved = await (await python.enter(source, TABLE)).save();
  const namespace = await python.enter("", TABLE);
  await namespace.restore(JSON.stringify(JSON.parse(saved)));
  return namespace;
}

async function checkSame(python: Python, imports: string, values: string[]): Promise<void> {
  const spell = statements(
    "spelled = [f'{type(v).__name__} {v!r} {getattr(v, \"dtypes\", None)}' for v in values]",
  );
  const source = `${imports}\nvalues = [${values.join(", ")}]`;
  const spellings = [];
  for (const namespace of [await python.enter(source, TABLE), await restored(python, source)]) {
    await namespace.initialize(spell);
    spellings.push((await namespace.read()).spelled as string[]);
  }
  assert.is(spellings[0]!.length, values.length);
  assert.equal(spellings[1], spellings[0]);
}

for (const { test } of onBoth("saved variables")) {
  test("plain values keep their types", ({ python }) =>
    checkSame(python, IMPORTS, [
      "None",
      "True",
      "-3 ** 200",
      "1.0",
      "1e300",
      "-0.0",
      "float('nan')",
      "float('-inf')",
      "'é\\ud800'",
      "b'\\xff'",
      "bytearray(2)",
      "['list', ('int', 1)]",
      "{1, 2}",
      "frozenset({(1,)})",
      "2j",
      "range(3)",
      "{(1, 2): {None: 1.0}, 'a': []}",
      "Decimal('1.10')",
      "Decimal('NaN')",
      "Fraction(1, 3)",
      "date.min",
      "datetime(2020, 1, 2, 3, 4, 5, 6)",
      "datetime(2020, 1, 2, tzinfo=timezone(timedelta(hours=-5)))",
      "time(1, 2, tzinfo=timezone.utc)",
      "timedelta(-1, 2, 3)",
      "deque([1], 5)",
      "Counter('aab')",
      "OrderedDict(b=1, a=2)",
      "defaultdict(list, a=[1])",
    ]));

  test("rows and tables keep their cells and labels", async ({ python }) => {
    await checkSame(python, "", ["table", "table.iloc[0]", "table.tail(1)", "table['id']", "table.head(0)"]);
    const namespace = await restored(python, "kept = table.head(2)");
    assert.equal(rows(tableOf(await namespace.output(expression("kept")))), rows(TABLE));
    assert.equal(
      await namespace.advance({
        update: undefined,
        condition: expression("kept.iloc[0]['at'].nanosecond == 1"),
        result: undefined,
      }),
      true,
    );
  });

  test("two names for one list, and a list that holds itself, stay that", async ({ python }) => {
    const namespace = await restored(python, "a = b = []\nc = [a]\nc.append(c)\nhuge = 10 ** 5000");
    await namespace.initialize(statements("same = [a is b, c[0] is a, c[1] is c, huge == 10 ** 5000]"));
    assert.equal((await namespace.read()).same, [true, true, true, true]);
  });

  test("a pattern still matches, and a random generator goes on where it was", async ({ python }) => {
    const source = "import random, re\nword = re.compile('A', re.I)\ndice = random.Random(1)\ndice.random()";
    const namespace = await restored(
      python,
      `${source}\nwanted = random.Random(1)\nwanted = [wanted.random() for _ in 'ab'][1]`,
    );
    await namespace.initialize(statements("same = [dice.random() == wanted, bool(word.match('a'))]"));
    assert.equal((await namespace.read()).same, [true, true]);
  });

  test("modules, functions and classes are left out", async ({ python }) => {
    const source =
      "import functools\nfrom math import sqrt\nclass A: pass\nf = functools.cache(lambda: 1)\ni: int = 1";
    assert.equal({ ...(await (await restored(python, source)).read()) }, { i: 1 });
  });

  test("anything else is refused by name", async ({ python }) => {
    const namespace = await python.enter("class Model: pass\nfitted = {'best': Model()}");
    const { message } = await failure(() => namespace.save());
    assert.match(message, "cannot save the variable 'fitted': a value of type Model cannot be saved");
  });

  test.run();
}

const { test } = onCpython("saved arrays");

test("numpy's and pandas' values keep their types", ({ python }) =>
  checkSame(python, "import numpy as np, pandas as pd", [
    "np.float32(0.1)",
    "np.int8(-1)",
    "np.bool_(True)",
    "np.str_('')",
    "np.datetime64('2020-01-01')",
    "np.eye(2, dtype='uint16').T",
    "np.array([[1], None], object)",
    "np.zeros((0, 2))",
    "pd.NA",
    "pd.NaT",
    "pd.Timestamp('2020-01-01 00:00:00.000000001', tz='Asia/Tokyo')",
    "pd.Timedelta(5)",
    "pd.Series([1, None], ['a', 'b'], 'Int16', 'named')",
    "pd.Series(['a', None], dtype=object)",
    "pd.Series(pd.Categorical(['x', None], ['y', 'x'], True))",
    "pd.Series(pd.date_range('2020', periods=2))",
    "pd.DataFrame([['a', 1, 1.5], ['b', 2, None]], columns=['k', 'n', 3]).groupby(['k', 'n']).sum()",
    "pd.DataFrame([[1, 'a']], columns=['same', 'same'])",
    "pd.Series([1, 2], pd.date_range('2020', periods=2, freq='MS', tz='Asia/Tokyo', name='month'))",
  ]));

test("a DataFrame keeps its attrs", async ({ python }) => {
  const namespace = await restored(python, "frame = table.copy()\nframe.attrs['unit'] = 'kg'");
  assert.ok(await namespace.holds(expression("frame.attrs == {'unit': 'kg'}")));
});

test.run();
