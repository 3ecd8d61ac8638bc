import * as fc from "fast-check";
import * as assert from "uvu/assert";
import { columnOf } from "../../../lib/tables/column-of.ts";
import { BOOL, FLOAT64, INT32, TEXT } from "../../../lib/tables/column-types.ts";
import { tableOf } from "../../../lib/tables/table-of.ts";
import { batchFromColumns } from "../../../lib/tables/with-columns.ts";
import { failure, onCpython, onPyodide, Python } from "./harness.ts";

{
  const { test } = onPyodide("the built-in table");

  test("anything beyond it says how to get real pandas", async ({ python }) => {
    const beyond = [
      "table.groupby('n')",
      "table[['n']]",
      "table['n'] == 1",
      "table['n'] * 2",
      "table['n'].std()",
      "table.iloc[0, 0]",
      "table.iloc[[True]]",
      "table.to_dict()",
      "table['m'] = 1",
      "1 in table['n']",
      "table['n'][0]",
      "import pandas",
      "import numpy as np",
    ];
    for (const source of beyond)
      assert.match((await failure(() => python.enter(source))).message, "python: { executable }", source);
  });

  test("its truth value is refused, as in pandas", async ({ python }) => {
    assert.match((await failure(() => python.enter("if table: pass"))).message, "ambiguous");
  });

  test.run();
}

const position = fc.integer({ min: -7, max: 7 });
const bound = fc.option(position).map((at) => at ?? "");
const narrowing = fc.oneof(
  fc.tuple(bound, bound, fc.constantFrom("", 2, -1, -3)).map((parts) => `.iloc[${parts.join(":")}]`),
  fc.array(position, { maxLength: 3 }).map((positions) => `.iloc[[${positions.join()}]]`),
  fc.tuple(fc.constantFrom("head", "tail"), bound).map(([method, n]) => `.${method}(${n})`),
);
const name = fc.constantFrom("n", "x", "s", "b");
const question = fc.oneof(
  fc.constantFrom(
    "len(T)",
    "T.shape",
    "T.empty",
    "list(T.columns)",
    "list(T)",
    "'n' in T",
    "T.to_dict('records')",
  ),
  fc.constant("[(label, row.to_dict()) for label, row in T.iterrows()]"),
  fc
    .tuple(position, name)
    .chain(([at, c]) =>
      fc.constantFrom(
        `T.iloc[${at}]['${c}']`,
        `T.iloc[${at}].${c}`,
        `list(T.iloc[${at}])`,
        `T['${c}'].iloc[${at}]`,
      ),
    ),
  name.chain((c) => fc.constantFrom(`list(T['${c}'])`, `T['${c}'].iloc[1:].tolist()`, `len(T['${c}'])`)),
  name.chain((c) => fc.constantFrom("sum", "min", "max").map((method) => `REDUCED(T['${c}'].${method}())`)),
  fc.constantFrom("n", "x", "b").map((c) => `REDUCED(T['${c}'].mean())`),
);
const query = fc
  .tuple(fc.array(narrowing, { maxLength: 2 }), question)
  .map(([steps, asked]) => asked.replace(/\bT\b/, `table${steps.join("")}`));

const table = fc.tuple(fc.nat(8), fc.boolean()).chain(([length, hasNulls]) => {
  const cells = <T>(cell: fc.Arbitrary<T>) =>
    fc.array(hasNulls ? fc.option(cell, { freq: 3 }) : cell, { minLength: length, maxLength: length });
  const eighths = fc.integer({ min: -80, max: 80 }).map((n) => n / 8);
  const columns = fc.tuple(
    cells(fc.integer()),
    cells(hasNulls ? eighths : fc.oneof(eighths, fc.constantFrom(NaN, Infinity))),
    cells(fc.string({ maxLength: 2 })),
    cells(fc.boolean()),
  );
  return columns.map((all) => {
    const data = all.map((column, c) => columnOf(column, [INT32, FLOAT64, TEXT, BOOL][c]));
    return tableOf([batchFromColumns(["n", "x", "s", "b"], data, length)]);
  });
});

/** Spells an answer with its type, apart from the differences that docs/python.md lists. */
const SPELL = `
def spell(v):
    if isinstance(v, dict): return {k: spell(item) for k, item in v.items()}
    if isinstance(v, (list, tuple)): return [spell(item) for item in v]
    if type(v).__module__ == 'numpy': v = v.item()
    return 'missing' if v is None or type(v).__name__ == 'NAType' or v != v else repr(v)
def REDUCED(v): return 0 if spell(v) in ('0', '0.0', '-0.0', "''") else v
def answer(query):
    try: return repr(spell(eval(query)))
    except IndexError: return 'IndexError'
`;

const { test } = onCpython("the built-in table against pandas");

test("it answers as pandas does", async ({ python: pandas }) => {
  const view = await Python.open();
  const agree = fc.asyncProperty(
    table,
    fc.array(query, { minLength: 1, maxLength: 40, size: "max" }),
    async (input, queries) => {
      const source = `${SPELL}answers = [q + ' gives ' + answer(q) for q in ${JSON.stringify(queries)}]`;
      const [ours, theirs] = await Promise.all([
        view.variables(source, input),
        pandas.variables(source, input),
      ]);
      assert.snapshot((ours.answers as string[]).join("\n"), (theirs.answers as string[]).join("\n"));
    },
  );
  await fc
    .assert(agree, { seed: 20_260_101, numRuns: 150, includeErrorInReport: true })
    .finally(() => view.close());
});

test.run();
