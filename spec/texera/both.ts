// Runs a case twice: by itself, and as the body of a loop of two iterations.
import { test } from "uvu";
import * as assert from "uvu/assert";
import { temporaryFolder } from "../support/temporary-folder.ts";
import { type Drawing, type Drawn, loopEnd, loopStart, runDrawing } from "./exports.ts";

const data = temporaryFolder({
  "sales.csv":
    "city,amount,price,paid,day\nOslo,5,1.5,true,2026-01-02\nRome,,2.0,false,2026-03-04\nOslo,7,,,\n,9,10.0,true,2025-12-31\n",
  "towns.csv": "town,amount,city\nRome,100,x\n,200,y\nBern,300,z\n",
  "cities.csv": "city,size\nRome,3\nBern,1\n",
  "notes.csv": "g,note\na,\na,x\na,\na,y\nb,\n",
  "dates.csv": 'at,note,other\n7/4/2021,"",28/5/2010\n11/2/2019,x,1/2/2010\n1/30/2022,,3/3/2010\n',
  "bare.txt": "1;a\n2;b\n3;c\n",
  "wide.csv": Buffer.from("\ufeffnavn\nÅs\n", "utf16le"),
  "{i}.csv": "n\n1\n",
  "events.jsonl":
    '{"z":1,"a":{"b":2.0},"tags":["x"]}\n{"z":2,"tags":["y","z"],"m":true}\n{"z":3,"a":{"b":0.5}}\n',
});

export const csv = (name: string, more = {}): Drawn => [
  "CSVFileScan",
  { fileName: `/owner/set/v1/${name}`, fileEncoding: "UTF_8", limit: null, offset: "", ...more },
];
export const jsonl = (more = {}): Drawn => [
  "JSONLFileScan",
  { fileName: "/owner/set/v1/events.jsonl", ...more },
];
export const on = (type: string, properties: object): Drawn => [type, properties, [["rows"]]];

interface Case {
  /** The operator under test is `it`. What it reads as `rows` comes through the loop. */
  drawing: Drawing;
  rows: unknown[][];
  columns?: string[];
}

export function both(title: string, { drawing, rows, columns }: Case) {
  const stale: Drawing = { old: ["Limit", { limit: 0 }, [["it"]], { isDisabled: true }] };
  const check = async (whole: Drawing, id: string, expected: unknown[][]) => {
    const result = await runDrawing(
      { ...whole, ...stale, sink: ["SimpleSink", {}, [[id, "old"]]] },
      { data },
    );
    assert.equal(Object.keys(result.rows), [id]);
    const names = result.columnsOf(id).map((column) => column.slice(0, column.lastIndexOf(": ")));
    assert.equal(
      result.rows[id].map((row) => names.map((name) => row[name])),
      expected,
    );
    if (columns) assert.equal(result.columnsOf(id), columns);
  };
  test(title, () => check(drawing, "it", rows));

  const { rows: source, ...body } = drawing;
  // A source has no input, so it enters a body through a union.
  const looped: Drawing = source
    ? { source, rows: loopStart("source", "table"), ...body, end: loopEnd(["it"], "i < 2") }
    : {
        ...body,
        start: loopStart("it", "None"),
        merged: ["Union", {}, [["start", "it"]]],
        end: loopEnd(["merged"], "i < 2"),
      };
  test(`${title}, in a loop`, () => check(looped, "end", [...rows, ...rows]));
}
