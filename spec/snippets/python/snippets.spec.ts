import * as assert from "uvu/assert";
import { Opaque } from "../../../lib/tables/opaque.ts";
import { tableOf } from "../../../lib/tables/table-of.ts";
import { expression, failure, onBoth, rows, statements, tableFrom, THREE } from "./harness.ts";

const step = (update?: string, condition?: string) => ({
  update: update === undefined ? undefined : statements(update),
  condition: condition === undefined ? undefined : expression(condition, "condition"),
  result: undefined,
});

for (const { test } of onBoth("snippets")) {
  test("every way of binding table in a loop's snippet is refused, with its line", async ({ python }) => {
    const ways = [
      "table = 1",
      "table += 1",
      "a, *table = 1, 2",
      "del table",
      "for table in []: pass",
      "with open('x') as table: pass",
      "import math as table",
      "from math import pi as table",
      "def table(): pass",
      "class table: pass",
      "[(table := n) for n in (1, 2)]",
      "def f(): global table; table = 1",
    ];
    const refused = await python.host.compile(ways.map((way) => statements(`i = 0\n${way}`)));
    assert.equal(
      refused.map(({ line, message }) => [line, message.includes("`table`")]),
      ways.map(() => [2, true]),
    );
    const others = ["try: f()\nexcept E as table: pass", "match 1:\n  case table: pass"];
    assert.is((await python.host.compile(others.map((way) => statements(way)))).length, 2);
    assert.match((await failure(() => python.enter("globals()['table'] = 1"))).message, "`table`");
  });

  test("a function's own table, and a script's, may be bound", async ({ python }) => {
    const allowed = [statements("def f(table):\n  table = 1"), statements("table = 1", "code", false)];
    assert.equal(await python.host.compile(allowed), []);
  });

  test("a lambda in place of an expression is refused", async ({ python }) => {
    const [refused] = await python.host.compile([expression("lambda row: row.n > 1")]);
    assert.match(refused?.message ?? "", "without `lambda`");
  });

  test("syntax errors and statements in place of an expression are refused", async ({ python }) => {
    const refused = await python.host.compile([
      statements("a = 1\nb = = 2"),
      statements("\n    a = 1\n    return a"),
      expression("i += 1; i < 3"),
      expression("1\n2"),
      expression(" # nothing"),
    ]);
    assert.equal(
      refused.map(({ line, message }) => `${line} ${message}`),
      [
        "2 SyntaxError: invalid syntax",
        "3 SyntaxError: 'return' outside function",
        "1 SyntaxError: expected one expression, but found a statement",
        "2 SyntaxError: expected one expression, but found several",
        "1 SyntaxError: expected one expression, but found nothing",
      ],
    );
  });

  test("indented snippets and expressions over several lines run, with their strings intact", async ({
    python,
  }) => {
    assert.equal(await python.variables('\n    a = """x\n    y"""\n    if a:\n      b = 1\n  '), {
      a: "x\n    y",
      b: 1,
    });
    assert.equal(await python.cells("\n  row.n +\n  1 # more"), [2, 3, 4]);
  });

  test("imports and functions last, and comprehensions see the variables", async ({ python }) => {
    const loop = await python.enter(
      "import math\nk = 2\ndef scaled(v): return math.floor(v * k * len(table))",
    );
    assert.is(
      await loop.advance(step("k = 3\nxs = [scaled(n) for n in (1, 2)]", "any(x > k for x in xs)")),
      true,
    );
    assert.equal({ ...(await loop.read()) }, { k: 3, xs: [9, 18] });
  });

  test("an inner loop reads outer variables, and gets its own by assigning", async ({ python }) => {
    const outer = await python.enter("total = 10\nseen = [1]\nk = 5");
    const inner = await python.variables("total += k\nseen += [2]", THREE, [{ namespace: outer }]);
    assert.equal(inner, { total: 15, seen: [1, 2] });
    assert.equal({ ...(await outer.read()) }, { total: 10, seen: [1], k: 5 });
  });

  test("the body reads every layer, innermost first, and rebinds nothing", async ({ python }) => {
    const loop = await python.enter("a = 1\nb = 2\nseen = []");
    const scope = [{ values: { a: 0, c: 30 } }, { namespace: loop }, { values: { b: 20 } }];
    assert.equal(await python.cells("[a, b, c, (a2 := row.n)]", tableFrom([{ n: 7 }]), scope), [
      [1, 20, 30, 7],
    ]);
    const output = await python.script("a += 1\nseen += [1]\noutput = {'a': a}", THREE, scope);
    assert.equal(rows(output), [{ a: 2 }]);
    assert.equal({ ...(await loop.read()) }, { a: 1, b: 2, seen: [] });
    assert.match((await failure(() => python.cells("len(table)", THREE, scope))).message, "NameError");
  });

  test("resultAs is bound for update and condition, and not kept", async ({ python }) => {
    const loop = await python.enter("");
    const result = { name: "result", table: tableFrom([{ v: 4 }, { v: 5 }]) };
    assert.is(await loop.advance({ ...step("kept = result", "len(result) > 2"), result }), false);
    await loop.advance({ ...step(), result: { name: "result", table: THREE } });
    assert.equal(Object.keys(await loop.read()), ["kept"]);
    assert.equal(rows(tableOf(await loop.output(expression("kept.iloc[1]")))), [{ v: 5 }]);
  });

  test("assign takes effect after the calls before it, and before those after it", async ({ python }) => {
    const loop = await python.enter("import time\ni = 0");
    const before = [loop.advance(step("time.sleep(0.02)")), loop.read()] as const;
    loop.assign({ i: 5, key: new Map([[1, new Set(["a"])]]) });
    assert.equal({ ...(await loop.read()) }, { i: 5, key: new Map([[1, new Set(["a"])]]) });
    assert.equal({ ...(await before[1]) }, { i: 0 });
  });

  test("a variable that cannot change language fails only where it is used", async ({ python }) => {
    const scope = [{ values: { pattern: /a/, one: 1 } }];
    assert.equal(await python.cells("one", THREE, scope), [1, 1, 1]);
    assert.match((await failure(() => python.cells("pattern", THREE, scope))).message, /'pattern'.*RegExp/);
    assert.match(
      (await failure(() => python.enter("a = pattern", THREE, scope))).message,
      /'pattern'.*RegExp/,
    );
    assert.equal(await python.variables("it = iter([])"), { it: new Opaque("<Python list_iterator>") });
  });

  test("output may be a row, a dict, a list, a table or nothing", async ({ python }) => {
    const expected: Record<string, object[]> = {
      "table.iloc[-1]": [{ n: 3 }],
      "table.iloc[::-2]": [{ n: 3 }, { n: 1 }],
      "[table.iloc[1], table.iloc[0]]": [{ n: 2 }, { n: 1 }],
      "{**table.iloc[0], '__proto__': 'x'}": [JSON.parse('{"n": 1, "__proto__": "x"}') as object],
      "[table.iloc[0], {'m': True}]": [
        { n: 1, m: null },
        { n: null, m: true },
      ],
      "table.head(0)": [],
      None: [],
      "[]": [],
    };
    for (const [source, wanted] of Object.entries(expected))
      assert.is(JSON.stringify(rows(await python.output(source))), JSON.stringify(wanted), source);
    assert.is((await python.output("table.head(0)")).schema.fields[0]?.name, "n");
    assert.match((await failure(() => python.output("5"))).message, /must be a row.*of type int/);
    assert.match((await failure(() => python.script("result = table"))).message, "did not set `output`");
  });

  test("filter and map read a row by name, by attribute or whole", async ({ python }) => {
    const table = tableFrom([
      { name: "a", items: 1, _id: null },
      { name: "b", items: 2, _id: 3 },
    ]);
    assert.equal(
      await python.host.filter(expression("row._id is None", "where", false), table.batches[0]!, []),
      [0],
    );
    assert.equal(await python.cells("row.name * row.items", table), ["a", "bb"]);
    assert.equal(await python.cells("sum(row[c] or 0 for c in ('items', '_id'))", table), [1, 5]);
    assert.equal(await python.cells("(lambda row: row['name'])({'name': row.name + '!'})", table), [
      "a!",
      "b!",
    ]);
    assert.equal(await python.cells("eval('row.name') + row.get('other', '')", table), ["a", "b"]);
    assert.equal(await python.cells("row['other'] if False else 1", table), [1, 1]);
    const { message } = await failure(() => python.cells("row['nmae']", table));
    assert.is(message, "KeyError: no column 'nmae'; the columns are 'name', 'items', '_id'");
    assert.is(
      (await failure(() => python.cells("next(iter([1][row.items - 1:]))", table))).message,
      "StopIteration",
    );
  });

  test("filter gives the positions in a large batch", async ({ python }) => {
    const numbers = Array.from({ length: 300 }, (_, n) => n);
    const [batch] = tableFrom(numbers.map((n) => ({ n }))).batches;
    const positions = await python.host.filter(expression("row.n % 2", "where", false), batch!, []);
    assert.equal(
      Array.from(positions),
      numbers.filter((n) => n % 2),
    );
  });

  test("a table without rows has any column", async ({ python }) => {
    const output = await python.script(
      "output = {'sum': table['x'].sum(), 'all': list(table['x'])}",
      tableOf([]),
    );
    assert.equal(rows(output), [{ sum: 0, all: [] }]);
  });

  test("a failure has the user's own text and line", async ({ python }) => {
    const loop = await python.enter("def inverse(v):\n  return 1 / v");
    const error = await failure(() => loop.advance(step("a = 1\nb = inverse(0)", "True")));
    assert.equal(
      [error.name, error.snippet?.name, error.line, error.message],
      ["SnippetError", "update", 2, "ZeroDivisionError: division by zero (raised in initialization, line 2)"],
    );
    assert.is((await failure(() => loop.advance(step("a = 1", "missing")))).snippet?.name, "condition");
  });

  test("a line is the snippet's own, even when another has the same name", async ({ python }) => {
    const outer = await python.enter("\n\ndef fail(): raise ValueError('no')");
    assert.is((await failure(() => python.enter("fail()", THREE, [{ namespace: outer }]))).line, 1);
  });

  test("exit, input and endless recursion are errors that leave Python working", async ({ python }) => {
    const expected = {
      "import sys; sys.exit(3)": /^SystemExit: a snippet cannot end/,
      "input('Name?')": /^EOFError: input\(\) is not available/,
      "def f(): return f()\nf()": /^RecursionError/,
      "class A:\n  def __repr__(self): return repr([self])\nrepr(A())": /^RecursionError/,
      "raise KeyboardInterrupt": /^KeyboardInterrupt$/,
    };
    for (const [source, message] of Object.entries(expected))
      assert.match((await failure(() => python.enter(source))).message, message);
    assert.equal(await python.variables("a = 1"), { a: 1 });
  });

  test("what is printed has arrived when the call returns", async ({ python }) => {
    await python.enter("import sys\nprint('é😀', 1)\nprint('oh', file=sys.stderr)\nprint('end', end='')");
    assert.is(python.printed, "é😀 1\noh\nend");
    await python.enter("for n in range(500): print(n)");
    assert.ok(python.printed.endsWith("498\n499\n"));
  });

  test.run();
}
