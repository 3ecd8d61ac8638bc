import { test } from "uvu";
import * as assert from "uvu/assert";
import { both, csv, on } from "./both.ts";
import { failureOf, integers, lines, runDrawing } from "./exports.ts";

const filter = (...predicates: [string, string, unknown?][]) =>
  on("Filter", {
    predicates: predicates.map(([attribute, condition, value]) => ({ attribute, condition, value })),
  });

for (const [predicates, amounts] of [
  [
    [
      ["amount", "<", "6"],
      ["city", "is null", ""],
    ],
    [5, 9],
  ],
  [[["amount", "!=", "5"]], [7, 9]],
  [[["amount", ">=", "6.5"]], [7, 9]],
  [[["price", "<=", 2]], [5, null]],
  [[["city", ">", "P"]], [null]],
  [[["paid", "=", " TRUE"]], [5, 9]],
  [[["day", ">", "2026-01-01"]], [5, null]],
  [[["paid", "is not null"]], [5, null, 9]],
  [[], []],
] as const) {
  both(`Filter by ${JSON.stringify(predicates)}`, {
    drawing: {
      rows: csv("sales.csv"),
      kept: filter(...predicates),
      it: ["Projection", { attributes: [{ originalAttribute: "amount" }] }, [["kept"]]],
    },
    rows: amounts.map((amount) => [amount]),
  });
}

both("Filter compares text as numbers where both sides parse", {
  drawing: { rows: lines("10\n8\n9.0\n\n0x10\napple"), it: filter(["line", ">=", "9"]) },
  rows: [["10"], ["9.0"], ["apple"]],
});

both("Filter tells neighbouring longs apart", {
  drawing: {
    rows: lines("9007199254740992\n9007199254740993", { attributeType: "long" }),
    it: filter(["line", "=", "9007199254740993"]),
  },
  rows: [["9007199254740993"]],
});

const odd = `"]); throw 1 #\n'''\\ \${x}`;

both("quotes and line breaks in a name or a value stay text", {
  drawing: {
    rows: lines(odd, { attributeName: odd, attributeType: "single string" }),
    kept: filter([odd, "=", odd]),
    it: ["Aggregate", { groupByKeys: [odd], aggregations: [] }, [["kept"]]],
  },
  rows: [[odd]],
  columns: [`${odd}: Utf8`],
});

both("Projection renames and orders, also to a name of digits", {
  drawing: {
    rows: csv("cities.csv"),
    it: on("Projection", {
      attributes: [
        { originalAttribute: "size", alias: " " },
        { originalAttribute: "city", alias: "2026" },
      ],
    }),
  },
  rows: [
    [3, "Rome"],
    [1, "Bern"],
  ],
  columns: ["size: Int32", "2026: Utf8"],
});

both("Projection drops", {
  drawing: {
    rows: csv("cities.csv"),
    it: on("Projection", { isDrop: true, attributes: [{ originalAttribute: "city", alias: "stale" }] }),
  },
  rows: [[3], [1]],
});

both("Limit", { drawing: { rows: integers("3\n1\n2"), it: on("Limit", { limit: 2 }) }, rows: [[3], [1]] });
both("Distinct", { drawing: { rows: integers("3\n1\n3"), it: on("Distinct", {}) }, rows: [[3], [1]] });

both("Union takes many links on one port", {
  drawing: { rows: integers("1"), more: integers("2"), it: ["Union", {}, [["rows", "more", "rows"]]] },
  rows: [[1], [2], [1]],
});

both("several links into any other port are a union", {
  drawing: { rows: integers("1"), more: integers("2\n1"), it: ["Distinct", {}, [["rows", "more"]]] },
  rows: [[1], [2]],
});

both("Sort", {
  drawing: {
    rows: csv("notes.csv"),
    it: on("Sort", {
      attributes: [
        { attribute: "g", sortPreference: "DESC" },
        { attribute: "note", sortPreference: "ASC" },
      ],
    }),
  },
  rows: [
    ["b", null],
    ["a", "x"],
    ["a", "y"],
    ["a", null],
    ["a", null],
  ],
});

const aggregate = (groupByKeys: string[] | null, ...calls: [string, string][]) => ({
  groupByKeys,
  aggregations: calls.map(([aggFunction, attribute]) => ({
    aggFunction,
    attribute,
    "result attribute": `${aggFunction} ${attribute}`.trim(),
  })),
});
const numeric = ["sum", "count", "average", "min", "max"].map((name): [string, string] => [name, "amount"]);

both("Aggregate counts in 32 bits, and sums nulls to 0", {
  drawing: { rows: csv("sales.csv"), it: on("Aggregate", aggregate(["city"], ...numeric, ["count", ""])) },
  rows: [
    ["Oslo", 12, 2, 6, 5, 7, 2],
    ["Rome", 0, 0, null, null, null, 1],
    [null, 9, 1, 9, 9, 9, 1],
  ],
  columns: [
    "city: Utf8",
    "sum amount: Int64",
    "count amount: Int32",
    "average amount: Float64",
    "min amount: Int32",
    "max amount: Int32",
    "count: Int32",
  ],
});

both("Aggregate concatenates a null as empty text", {
  drawing: { rows: csv("notes.csv"), it: on("Aggregate", aggregate(["g"], ["concat", "note"])) },
  rows: [
    ["a", "x,,y"],
    ["b", ""],
  ],
});

both("Aggregate concatenates values as a cast spells them, and other functions still get numbers", {
  drawing: {
    rows: csv("sales.csv", { limit: 2 }),
    it: on("Aggregate", aggregate([], ["concat", "price"], ["sum", "price"], ["concat", "day"])),
  },
  rows: [["1.5,2.0", 3.5, "2026-01-02 00:00:00.0,2026-03-04 00:00:00.0"]],
});

both("Aggregate without keys gives one row", {
  drawing: { rows: csv("sales.csv"), it: on("Aggregate", aggregate(null, ["sum", "price"])) },
  rows: [[13.5]],
});

both("Aggregate of no rows gives no rows", {
  drawing: {
    rows: csv("sales.csv"),
    none: filter(["amount", ">", "99"]),
    it: ["Aggregate", aggregate([], ...numeric, ["concat", "city"]), [["none"]]],
  },
  rows: [],
});

const matched = [
  ["Rome", null, 100, "x"],
  [null, 9, 200, "y"],
];
const withLeft = [["Oslo", 5, null, null], matched[0], ["Oslo", 7, null, null], matched[1]];
const onlyRight = [null, null, 300, "z"];

for (const [joinType, rows] of Object.entries({
  inner: matched,
  "left outer": withLeft,
  "right outer": [...matched, onlyRight],
  "full outer": [...withLeft, onlyRight],
})) {
  both(`HashJoin, ${joinType}: nulls match, the probe key goes, and clashes get #@1`, {
    drawing: {
      rows: csv("sales.csv"),
      build: on("Projection", {
        attributes: [{ originalAttribute: "city" }, { originalAttribute: "amount" }],
      }),
      probe: csv("towns.csv"),
      it: [
        "HashJoin",
        { buildAttributeName: "city", probeAttributeName: "town", joinType },
        [["build"], ["probe"]],
      ],
    },
    rows,
    columns: ["city: Utf8", "amount: Int32", "amount#@1: Int32", "city#@1: Utf8"],
  });
}

both("a second clash gets #@2", {
  drawing: {
    rows: csv("cities.csv"),
    once: ["HashJoin", { buildAttributeName: "city", probeAttributeName: "city" }, [["rows"], ["rows"]]],
    it: ["HashJoin", { buildAttributeName: "city", probeAttributeName: "city" }, [["once"], ["rows"]]],
  },
  rows: [
    ["Rome", 3, 3, 3],
    ["Bern", 1, 1, 1],
  ],
  columns: ["city: Utf8", "size: Int32", "size#@1: Int32", "size#@2: Int32"],
});

both("CartesianProduct gives all of input 0 for each row of input 1, and adds #@1 until a name is free", {
  drawing: {
    rows: integers("1\n2"),
    three: integers("3"),
    first: ["CartesianProduct", {}, [["rows"], ["three"]]],
    second: integers("7\n8"),
    it: ["CartesianProduct", {}, [["first"], ["second"]]],
  },
  rows: [
    [1, 3, 7],
    [2, 3, 7],
    [1, 3, 8],
    [2, 3, 8],
  ],
  columns: ["n: Int32", "n#@1: Int32", "n#@1#@1: Int32"],
});

test("CartesianProduct with an input of no rows gives none", async () => {
  for (const ports of [
    [["none"], ["some"]],
    [["some"], ["none"]],
  ]) {
    const { rows } = await runDrawing({
      none: integers(""),
      some: integers("1"),
      it: ["CartesianProduct", {}, ports],
    });
    assert.equal(rows.it, []);
  }
});

both("dates are month first, in a file and in a Filter, and a quoted empty field is null", {
  drawing: { rows: csv("dates.csv"), it: filter(["at", ">", "2/11/2020"]) },
  rows: [
    ["2021-07-04T00:00:00.000", null, "28/5/2010"],
    ["2022-01-30T00:00:00.000", null, "3/3/2010"],
  ],
});

both("HashJoin keeps a build column that is named as the probe key", {
  drawing: {
    rows: csv("cities.csv"),
    build: csv("towns.csv"),
    it: ["HashJoin", { buildAttributeName: "town", probeAttributeName: "city" }, [["build"], ["rows"]]],
  },
  rows: [
    ["Rome", 100, "x", 3],
    ["Bern", 300, "z", 1],
  ],
});

both("HashJoin fills a key that both sides name alike from an unmatched probe row", {
  drawing: {
    rows: integers("1\n2"),
    probe: integers("2\n3"),
    it: [
      "HashJoin",
      { buildAttributeName: "n", probeAttributeName: "n", joinType: "full outer" },
      [["rows"], ["probe"]],
    ],
  },
  rows: [[1], [2], [3]],
});

const casting = (resultType: string) =>
  on("TypeCasting", { typeCastingUnits: [{ attribute: "line", resultType }] });

for (const [from, text, to, values, type] of [
  ["string", "1,234\n-2.9\n 7 ", "integer", [1234, -2, 7], "Int32"],
  ["string", "1e3\n2", "double", [1000, 2], "Float64"],
  ["string", "TRUE\n1\n2", "boolean", [true, true, false], "Bool"],
  ["string", "03/04/2026 05:06", "timestamp", ["2026-03-04T05:06:00.000"], "Timestamp<MICROSECOND>"],
  ["double", "2\n1e7\n0.00015\n-0.0\nNaN", "string", ["2.0", "1.0E7", "1.5E-4", "-0.0", "NaN"], "Utf8"],
  ["double", "-1.9", "long", [-1], "Int64"],
  ["integer", "0\n5", "boolean", [false, true], "Bool"],
  ["boolean", "true", "integer", [1], "Int32"],
  ["long", "1500", "timestamp", ["1970-01-01T00:00:01.500"], "Timestamp<MICROSECOND>"],
  ["timestamp", "1970-01-01 00:00:01.5", "long", [1500], "Int64"],
  [
    "timestamp",
    "2026-01-10\n2026-01-10 00:00:20.25",
    "string",
    ["2026-01-10 00:00:00.0", "2026-01-10 00:00:20.25"],
    "Utf8",
  ],
] as const) {
  both(`TypeCasting from ${from} to ${to}`, {
    drawing: { rows: lines(text, { attributeType: from }), it: casting(to) },
    rows: values.map((value) => [value]),
    columns: [`line: ${type}`],
  });
}

for (const [text, it, message] of [
  ["2147483648", casting("integer"), 'Column "line": text ("2147483648") cannot become int32'],
  ["12 apples", casting("long"), "cannot become int64"],
  [" ", casting("double"), "cannot become float"],
  ["1", filter(["lime", "=", "1"]), 'no column "lime"'],
  ["1", on("Projection", { isDrop: true, attributes: [{ originalAttribute: "lime" }] }), 'no column "lime"'],
] as const) {
  test(`${it[0]} of "${text}" fails with: ${message}`, async () => {
    assert.match((await failureOf(() => runDrawing({ rows: lines(text), it }))).message, message);
  });
}

test("Filter fails on a value that is not of its column's type", async () => {
  const { message } = await failureOf(() =>
    runDrawing({ rows: integers("1"), it: filter(["n", "=", "one"]) }),
  );
  assert.match(message, 'Column "n" holds a number (1), which cannot be compared with "one"');
});

test.run();
