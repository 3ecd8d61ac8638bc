// Everyday pandas gives in a snippet what it gives in an interpreter that has none of our code.
import { execFileSync } from "node:child_process";
import * as assert from "uvu/assert";
import { onEachPandas } from "./harness.ts";

const EXPRESSIONS = [
  "n.sum()",
  "n.min()",
  "n.max()",
  "n.mean()",
  "n.prod()",
  "n.median()",
  "n.quantile(0.5)",
  "n.idxmax()",
  "n.describe()",
  "(n / n.sum()).round(2)",
  "((n - n.min()) / (n.max() - n.min())).assign(k=df.k).groupby('k').mean(numeric_only=True)",
  "n.apply(lambda row: row.sum(), axis=1)",
  "n.agg(['min', 'max'])",
  "n.head(1).squeeze()",
  "n.mode()",
  "n.T",
  "n.corr()",
  "n.cumsum().rolling(2).mean()",
  "n.fillna(n.mean())",
  "n.clip(n.min(), n.max(), axis=1)",
  "n.asof(2)",
  "n.iloc[1:, :]",
  "n.iloc[0, 0]",
  "n.iloc[:, 1]",
  "n.loc[1, 'a']",
  "n.loc[n.a > 1, 'b']",
  "n.loc[[0, 2]]",
  "n.loc(axis=1)['a']",
  "n.xs('a', axis=1)",
  "n.a.iloc[0]",
  "n[['b']].iloc[0]",
  "df.set_index(['k', 'a']).loc['x']",
  "df.set_index('k').loc['x']",
  "df.groupby('k').first()",
  "df.groupby('k')[['a', 'b']].apply(pd.DataFrame.sum)",
  "df.pivot_table(index='k', values=['a', 'b'], margins=True)",
  "df.merge(df, on='k')",
  "df.to_json(orient='records')",
  "df.to_dict('list')",
];

const PROGRAM = `import json, pandas as pd
df = pd.DataFrame({'k': ['x', 'y', 'x'], 'a': [1, 2, 4], 'b': [0.5, 1.25, 3.0]})
n = df[['a', 'b']].copy()
results = [${EXPRESSIONS.join(",\n")}]
text = json.dumps([f"{type(each)} {each!r} {getattr(each, 'dtypes', None)}" for each in results])`;

for (const { test, options } of onEachPandas("stock pandas")) {
  test("pandas' own work, and all indexing but that of a mixed row, is untouched", async ({ python }) => {
    const stock = JSON.parse(String(execFileSync(options.executable!, ["-c", `${PROGRAM}\nprint(text)`])));
    const ours = JSON.parse((await (await python.enter(PROGRAM)).read(["text"])).text as string);
    EXPRESSIONS.forEach((source, at) => assert.is(ours[at], stock[at], source));
  });

  test("a snippet's own rows are exact by every key, and can be assigned through", async ({ python }) => {
    const namespace = await python.enter(`import pandas as pd
n = pd.DataFrame({'a': [2 ** 53 + 1], 'b': [0.5]})
levels = n.set_axis(pd.MultiIndex.from_tuples([('x', 'y')]))
rows = n.iloc
found = [rows[-1].a, n.iloc[0, :1].a, n.loc[0, ['a']].a, n.xs(0).a, levels.loc['x', 'y'].a, levels.loc[('x', 'y'), 'a']]
rows[0, 1] = 2.5
n.loc[0, 'b'] += 1
found = [*map(str, found), n.b[0]]`);
    assert.equal((await namespace.read(["found"])).found, [...Array(6).fill("9007199254740993"), 3.5]);
  });

  test.run();
}
