import { suite } from "uvu";
import * as assert from "uvu/assert";
import { check, run } from "../../lib/index.ts";
import { fromTexera } from "../../lib/texera/index.ts";
import { withPrograms } from "../support/programs.ts";
import { temporaryFolder } from "../support/temporary-folder.ts";
import {
  type Drawing,
  exportOf,
  failureOf,
  integers,
  lines,
  loopEnd,
  loopStart,
  runDrawing,
} from "./exports.ts";
import { classOf, perState, perTable, perTuple, udf } from "./udfs.ts";

const perBatch = classOf(
  "UDFBatchOperator",
  `
  BATCH_SIZE = 2
  def process_batch(self, batch: Batch, port) -> Iterator[Optional[BatchLike]]:
    batch["total"] = batch["n"].sum() + batch.index[0]
    yield batch`,
);

const onPyodide = suite("UDFs on Pyodide");
const { test: onCPython, paths } = withPrograms(suite("UDFs on CPython"), ["python"]);
const cpython = { python: { executable: paths.python } };

for (const [test, options] of [
  [onPyodide, {}],
  [onCPython, cpython],
] as const) {
  const go = (drawing: Drawing) => runDrawing(drawing, {}, { print: () => {}, ...options });

  test("a tuple UDF is opened, given each row, finished and closed, and its columns have their types", async () => {
    const code = `from loguru import logger\n${classOf(
      "UDFOperatorV2",
      `
  @overrides
  def open(self):
    self.seen = 0
  @overrides
  def process_tuple(self, tuple_: Tuple, port: int) -> Iterator[Optional[TupleLike]]:
    self.seen += 1
    tuple_["never"] = float("nan")
    tuple_["big"] = tuple_[0]
    for half in range(tuple_["n"]):
      tuple_["half"] = half
      yield tuple_
    yield None
  def on_finish(self, port):
    yield {"never": None, "half": 0.5, "big": 2**40, "n": self.seen}
  def close(self):
    logger.info("closed after {}", self.seen)`,
    )}`;
    let printed = "";
    const { rows, columnsOf } = await runDrawing(
      {
        numbers: integers("0\n2"),
        it: udf(code, [["numbers"]], { big: "long", half: "double", never: "string" }),
      },
      {},
      { ...options, print: (text) => (printed += text) },
    );
    assert.equal(rows.it.map(Object.values), [
      [2, 2, 0, null],
      [2, 2, 1, null],
      [2, 2 ** 40, 0.5, null],
    ]);
    assert.equal(columnsOf("it"), ["n: Int32", "big: Int64", "half: Float64", "never: Utf8"]);
    assert.match(printed, "closed after 2");
  });

  test("a source UDF produces rows, under either operator type", async () => {
    const code = classOf(
      "UDFSourceOperator",
      `\n  def produce(self):\n    yield {"n": 1}\n    yield [{"n": 2}]`,
    );
    const columns = [{ attributeName: "n", attributeType: "integer" }];
    const { rows } = await go({
      one: ["PythonUDFSourceV2", { code, columns }],
      two: udf(code, [], { n: "integer" }),
    });
    assert.equal(rows, { one: [{ n: 1 }, { n: 2 }], two: [{ n: 1 }, { n: 2 }] });
  });

  test("ports come in the order of their dependencies, and an empty one is finished too", async () => {
    const code = `${perTuple('yield {"log": f"{port}: {tuple_[0]}"}')}\n  def on_finish(self, port):\n    yield {"log": f"{port} done"}`;
    const [type, properties, ports] = udf(code, [["a"], ["b"], ["none"]], { log: "string" }, false);
    const inputPorts = [
      { portID: "input-3", dependencies: [1, 2] },
      { portID: "input-2" },
      { portID: "input-1" },
    ];
    const { rows } = await go({
      a: lines("a"),
      b: lines("b"),
      none: lines(""),
      it: [type, properties, ports, { inputPorts }],
    });
    assert.equal(
      rows.it.map(({ log }) => log),
      ["1: b", "1 done", "2 done", "0: a", "0 done"],
    );
  });

  test("each iteration has a new instance, which sees the variables of every loop around it", async () => {
    const code = classOf(
      "UDFOperatorV2",
      `
  runs = 0
  def process_state(self, state, port):
    self.seen = f"{sorted(state)} {state['i']}{state['j']}"
    Operator.runs += 1
    return state
  def process_tuple(self, tuple_, port):
    yield {"seen": f"{self.seen} {self.runs}"}`,
    );
    const { rows } = await go({
      numbers: integers("1\n2"),
      outer: loopStart("numbers", "table", "import math\ni = 0"),
      inner: loopStart("outer", "table.iloc[j]", "j = 0"),
      it: udf(code, [["inner"]], { seen: "string" }, false),
      innerEnd: loopEnd(["it"], "j < 2", "j += 1"),
      end: loopEnd(["innerEnd"]),
    });
    assert.equal(
      rows.end.map(({ seen }) => seen),
      ["00", "01", "10", "11"].map((at) => `['i', 'j'] ${at} 1`),
    );
  });

  test("process_state changes variables, and they keep their Python types", async () => {
    const change = perState(
      'state["pair"] += (state["i"],)',
      'state["seen"].append({(1, 2): 2.0})',
      'state["rate"] = float(state["rate"])',
      'state["stop"] = state["i"] == 1',
      "return state",
    );
    const { rows, loops } = await go({
      numbers: integers("1\n2\n3"),
      start: loopStart("numbers", "table.iloc[i]", "i = 0\npair = ()\nseen = []\nrate = 2\nkept = object()"),
      first: udf(change, [["start"]]),
      second: udf(perState('return {"shown": repr([state[name] for name in ("pair", "rate")])}'), [
        ["first"],
      ]),
      branch: ["If", { conditionName: "stop" }, [["second"], ["start"]]],
      end: loopEnd([["branch", 1]], "not stop", "i += 1\nlast = repr((pair, seen, rate))"),
    });
    assert.equal(rows.end, [{ n: 2 }]);
    assert.is(loops.start.variables.shown, "[(0, 1), 2.0]");
    assert.is(loops.start.variables.last, "((0, 1), [{(1, 2): 2.0}, {(1, 2): 2.0}], 2.0)");
  });

  test("two branches may set a variable to one value, but not to two", async () => {
    const branches = (other: string) =>
      go({
        numbers: integers("1"),
        start: loopStart("numbers", "table", "i = 0\nseen = []"),
        left: udf(perState('state["seen"].append((1,))', "return state"), [["start"]]),
        right: udf(perState(`state["seen"].append((${other},))`, "return state"), [["start"]]),
        end: loopEnd(["left", "right"]),
      });
    assert.equal((await branches("1")).loops.start.variables.seen, [[1]]);
    assert.match(
      (await failureOf(() => branches("2"))).message,
      'the variable "seen" two different new values',
    );
  });

  test("a UDF with two inputs reads input 0 first, and keeps the columns of input 1", async () => {
    const code = perTuple(
      "if port == 0: self.factor = tuple_['line']",
      "else: yield {'n': tuple_['n'], 'times': self.factor * tuple_['n']}",
    );
    const [, properties, ports] = udf(code, [["text"], ["numbers"]], { times: "string" });
    const it: Drawing[string] = ["DualInputPortsPythonUDFV2", properties, ports];
    const { rows } = await go({ numbers: integers("1\n2"), text: lines("ab"), it });
    assert.equal(rows.it, [
      { n: 1, times: "ab" },
      { n: 2, times: "abab" },
    ]);
  });

  test("an object travels in a binary column, as it was when it was yielded", async () => {
    const grow = perTuple(
      "seen = set()",
      "for n in (1, 2):",
      "  seen.add(n)",
      "  yield {'thing': seen}",
      "yield {'thing': b'raw'}",
      "yield {'thing': None}",
    );
    const { rows } = await go({
      numbers: integers("1"),
      make: udf(grow, [["numbers"]], { thing: "binary" }, false),
      start: loopStart("make"),
      pass: udf(perTuple("yield tuple_"), [["start"]]),
      end: loopEnd(["pass"]),
      it: udf(perTuple("yield {'shown': repr(tuple_['thing'])}"), [["end"]], { shown: "string" }, false),
    });
    assert.equal(
      rows.it.map(({ shown }) => shown),
      ["{1}", "{1, 2}", "b'raw'", "None"],
    );
  });

  test("a pickle from the data, or from another run, stays bytes", async () => {
    const make = udf(perTuple("yield {'line': {1}}"), [["numbers"]], { line: "binary" }, false);
    const it = udf(
      perTuple("yield {'kind': type(tuple_[0]).__name__}"),
      [["all"]],
      { kind: "string" },
      false,
    );
    const hex = udf(
      perTuple("import pickle", "yield {'hex': (b'pickle    ' + pickle.dumps({1}) + bytes(32)).hex()}"),
      [["numbers"]],
      { hex: "string" },
      false,
    );
    const { rows: earlier } = await go({ numbers: integers("1"), make, hex });
    const sent = [Buffer.from(earlier.make[0].line, "base64"), Buffer.from(earlier.hex[0].hex, "hex")];
    assert.ok(sent.every((bytes) => bytes.subarray(0, 6).toString() === "pickle"));
    const { rows } = await go({
      numbers: integers("1"),
      make,
      text: lines("pickle    I1\n.", { attributeType: "binary" }),
      texts: lines(sent.map((bytes) => bytes.toString("hex")).join("\n")),
      foreign: udf(
        perTuple("yield {'line': bytes.fromhex(tuple_[0])}"),
        [["texts"]],
        { line: "binary" },
        false,
      ),
      all: ["Union", {}, [["make", "text", "foreign"]]],
      it,
    });
    assert.equal(
      rows.it.map(({ kind }) => kind),
      ["set", "bytes", "bytes", "bytes"],
    );
  });

  for (const [code, message, columns = {}] of [
    [perTuple("yield 1 / 0"), 'operator "it", code, line 5, iteration 0 of "start": ZeroDivisionError'],
    [perTuple("yield tuple_"), "a row without the column 'm'", { m: "long" }],
    [perTuple("yield {'n': 1, 'm': 2}"), "the column 'm', which is not among its columns: 'n'"],
    [
      perTuple("yield {'n': 1, 'm': 2**31}"),
      "'m' is declared as int32, but got 2147483648",
      { m: "integer" },
    ],
    [perTuple("yield {'n': 1, 'm': 2}"), "'m' is declared as text, but got 2 (int)", { m: "string" }],
    [perTuple("yield tuple_"), "the input has it already", { n: "long" }],
    [perTuple("return {'n': 1}"), "it must yield its rows"],
    [perState("return {'table': 1}"), '"table", which is reserved'],
    [perState("return {'thing': object()}"), "cannot save the variable 'thing'"],
    [
      `${perTuple("yield tuple_")}\n  def produce_state_on_finish(self, port): return 1`,
      "must return a state",
    ],
    [perTuple("self.loop_variables['i'] = 1", "yield tuple_"), "does not support item assignment"],
    [perTuple("yield {'n': 1, 'm': lambda: 1}"), "'m' cannot hold this function", { m: "binary" }],
    ["# from pytexera import *", "but it defines none"],
  ] as const) {
    test(`a faulty UDF fails with: ${message}`, async () => {
      const drawing = {
        numbers: integers("1"),
        start: loopStart("numbers"),
        it: udf(code, [["start"]], columns),
        end: loopEnd(["it"]),
      };
      assert.match((await failureOf(() => go(drawing))).message, message);
    });
  }
}

onPyodide("without pandas, table and batch UDFs say how to get it", async () => {
  for (const code of [perTable("yield table"), perBatch]) {
    const { message } = await failureOf(() =>
      runDrawing({ numbers: integers("1"), it: udf(code, [["numbers"]]) }),
    );
    assert.match(message, /the class Operator needs pandas.*--python PATH/);
  }
});

for (const [code, message] of [
  [perTable("yield table"), /line 3: the class Operator needs pandas/],
  [perTuple("yield Table([tuple_])"), /line 5: Table\(\) needs pandas/],
  [perTuple("import pandas as pd", "yield tuple_"), /line 5: it needs pandas.*--python PATH/],
  [`from sklearn.svm import SVC\n${perTuple("yield tuple_")}`, /line 1: it needs scikit-learn/],
  [`from pytexera import Schema\n${perTuple("yield tuple_")}`, /pytexera has no Schema/],
  [perTuple("yield DatasetFileDocument('/a/b').read_file()"), /DatasetFileDocument is not supported/],
  [perTuple("yield self.UiParameter('k', AttributeType.INT)"), /UiParameter is not supported/],
] as const) {
  onPyodide(`check reports ${message.source}`, async () => {
    const workflow = fromTexera(exportOf({ numbers: integers("1"), it: udf(code, [["numbers"]]) }));
    const error = await failureOf(() => check(workflow));
    assert.is(error.name, "WorkflowError");
    assert.match(error.message, message);
  });
}

onPyodide("an import that is only tried is no problem", async () => {
  const code = `try:\n  import sklearn\nexcept ImportError:\n  pass\n${perTuple("hint: Dict[str, Any] = {}", "yield tuple_")}`;
  const { rows } = await runDrawing({ numbers: integers("1"), it: udf(code, [["numbers"]]) });
  assert.equal(rows.it, [{ n: 1 }]);
});

onPyodide("a UDF that does not parse is refused before anything runs", async () => {
  const error = await failureOf(() =>
    runDrawing({ numbers: integers("1"), it: udf("class (:", [["numbers"]]) }),
  );
  assert.is(error.name, "WorkflowError");
});

onPyodide("a UDF that never returns is timed out, and tried again", async () => {
  const code = perTuple(
    "import os",
    "if not os.environ.pop('tried', None):",
    "  os.environ['tried'] = 'once'",
    "  while True: pass",
    "yield tuple_",
  );
  const it = { type: "udf", input: "numbers", code, timeout: "2s", retry: { attempts: 5, delay: 0 } };
  const { outputs } = await run({ operators: { numbers: { type: "range", count: 1 }, it } });
  assert.equal(outputs.it!.toArray(), [{ n: 0 }]);
});

onPyodide("JavaScript reads the variables that a UDF has set", async () => {
  const { outputs } = await run({
    operators: {
      numbers: { type: "range", count: 1 },
      start: { type: "loopStart", input: "numbers", initialization: "i = 0" },
      set: { type: "udf", input: "start", code: perState('return {"rate": 2.0, "pair": (3, 4)}') },
      use: { type: "map", input: "set", language: "javascript", columns: { n: "rate * pair[1]" } },
      end: { type: "loopEnd", input: "use" },
    },
  });
  assert.equal(outputs.end!.toArray(), [{ n: 8 }]);
});

onCPython("a table UDF gets a DataFrame in each iteration, and NaN leaves as null", async () => {
  const code = perTable(
    "assert isinstance(table, Table) and Table([Tuple({'a': 1})]).shape == (1, 1)",
    "table['before'] = table['n'].shift(1)",
    "table['large'] = table['n'] > table['n'].mean()",
    "yield table.set_index(table['n'].astype(str))",
  );
  const { rows, columnsOf } = await runDrawing(
    {
      numbers: integers("1\n2\n3"),
      start: loopStart("numbers", "table.iloc[i:]"),
      it: udf(code, [["start"]], { before: "integer", large: "boolean" }),
      end: loopEnd(["it"], "i < 2"),
    },
    {},
    cpython,
  );
  assert.equal(rows.end.map(Object.values), [
    [1, null, false],
    [2, 1, false],
    [3, 2, true],
    [2, null, false],
    [3, 2, true],
  ]);
  assert.equal(columnsOf("end"), ["n: Int32", "before: Int32", "large: Bool"]);
});

onCPython("a table UDF sees nulls as NaN, and they leave as nulls in the columns' own types", async () => {
  const data = temporaryFolder({
    "t.csv": "n,x,ok,id\n5,0.5,true,1\n,,true,\n7,1.5,false,9007199254740993\n8,2.5,,2\n",
  });
  const code = perTable(
    "assert [str(table[name].dtype) for name in ('n', 'x', 'ok')] == ['float64', 'float64', 'object']",
    "yield Table.from_tuple_likes(table.as_tuples())[table['n'] != 5].assign(id=table['id'])",
  );
  const drawing: Drawing = { scan: ["CSVFileScan", { fileName: "t.csv" }], it: udf(code, [["scan"]]) };
  const { rows, columnsOf } = await runDrawing(drawing, { data }, cpython);
  assert.equal(rows.it.map(Object.values), [
    [null, null, true, null],
    [7, 1.5, false, "9007199254740993"],
    [8, 2.5, null, 2],
  ]);
  assert.equal(columnsOf("it"), ["n: Int32", "x: Float64", "ok: Bool", "id: Int64"]);
});

onCPython("a change made to table in place does not reach the next iteration", async () => {
  const { rows } = await runDrawing(
    {
      numbers: integers("1\n2"),
      start: loopStart("numbers", "table.pop('n').to_frame().iloc[i]"),
      end: loopEnd(["start"], "i < 2", "table.loc[:, 'n'] *= 10\ni += 1"),
    },
    {},
    cpython,
  );
  assert.equal(rows.end, [{ n: 1 }, { n: 2 }]);
});

onCPython("a table UDF runs on an input without rows", async () => {
  const it = udf(perTable("yield {'sum': table['n'].sum()}"), [["none"]], { sum: "long" }, false);
  assert.equal((await runDrawing({ none: integers(""), it }, {}, cpython)).rows.it, [{ sum: 0 }]);
});

onCPython("a batch UDF gets BATCH_SIZE rows at a time, and then the rest", async () => {
  const drawing = { numbers: integers("1\n2\n4"), it: udf(perBatch, [["numbers"]], { total: "long" }) };
  assert.equal(
    (await runDrawing(drawing, {}, cpython)).rows.it.map(({ total }) => total),
    [3, 3, 4],
  );
});

onPyodide.run();
onCPython.run();
