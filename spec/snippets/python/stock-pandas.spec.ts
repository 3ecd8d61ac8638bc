// Everyday pandas gives in a snippet what it gives in an interpreter that has none of our code.
import { execFileSync } from "node:child_process";
import * as assert from "uvu/assert";
import { onCpython, onEachPandas, Python } from "./harness.ts";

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

const SKLEARN = "from sklearn import compose, impute, linear_model, model_selection, preprocessing, utils";
const ESTIMATORS = [
  // It takes the row with `iloc` or `take`, as a snippet would.
  "utils._safe_indexing(n, 0)",
  "utils.resample(n, random_state=0)",
  "model_selection.train_test_split(n, random_state=0)[0]",
  "preprocessing.MinMaxScaler().set_output(transform='pandas').fit_transform(n)",
  "preprocessing.FunctionTransformer(pd.DataFrame.sum).fit_transform(n)",
  "impute.SimpleImputer().fit(n.where(n > 1)).statistics_",
  "compose.make_column_transformer((preprocessing.OneHotEncoder(), ['k']), remainder='passthrough').fit_transform(df)",
  "model_selection.cross_val_predict(linear_model.Ridge(), n, df.b, cv=3)",
];

const programOf = (expressions: string[], imports: string): string => `import json, pandas as pd
${imports}
df = pd.DataFrame({'k': ['x', 'y', 'x'], 'a': [1, 2, 4], 'b': [0.5, 1.25, 3.0]})
n = df[['a', 'b']].copy()
results = [${expressions.join(",\n")}]
text = json.dumps([f"{type(each)} {each!r} {getattr(each, 'dtypes', None)}" for each in results])`;

async function assertStock(python: Python, executable: string, expressions: string[], imports = "") {
  const program = programOf(expressions, imports);
  const stock = JSON.parse(String(execFileSync(executable, ["-c", `${program}\nprint(text)`])));
  const ours = JSON.parse((await (await python.enter(program)).read(["text"])).text as string);
  expressions.forEach((source, at) => assert.is(ours[at], stock[at], source));
}

{
  const { test, options } = onCpython("stock libraries");
  test("scikit-learn's own calls are untouched", ({ python }) =>
    assertStock(python, options.executable!, ESTIMATORS, SKLEARN));

  test("no run finds the options of pandas that another has set", async ({ python }) => {
    const look = "import pandas as pd\ndigits = pd.get_option('display.precision')";
    await python.enter("import pandas as pd\npd.set_option('display.precision', 2)");
    await python.close();
    // There may be a spare interpreter, which is lent first.
    for (const next of [await Python.open(options), await Python.open(options)]) {
      const { digits } = await next.variables(look);
      await next.close();
      assert.is(digits, 6);
    }
  });
  test.run();
}

for (const { test, options } of onEachPandas("stock pandas")) {
  test("pandas' own work, and all indexing but that of a mixed row, is untouched", ({ python }) =>
    assertStock(python, options.executable!, EXPRESSIONS));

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
