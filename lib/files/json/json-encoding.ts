import type { Encoding } from "../codec.ts";
import { jsonCells, namingColumn } from "./json-writer.ts";

/** An object on each line: alone in JSON Lines, within a list in JSON. */
export const jsonEncoding: Encoding = {
  typed: false,
  createEncoder(schema, { format }) {
    const keys = schema.fields.map(({ name }, at) => `${at > 0 ? "," : ""}${JSON.stringify(name)}:`);
    let written = false;
    return {
      encode({ data }) {
        const cells = data.children.map((column, at) => {
          const write = jsonCells(column);
          return namingColumn(schema.fields[at]!.name, (row) => write(row) ?? "null");
        });
        const lines: string[] = [];
        for (let row = 0; row < data.length; row++) {
          let line = "{";
          for (let at = 0; at < cells.length; at++) line += keys[at]! + cells[at]!(row);
          lines.push(format === "jsonl" ? `${line}}\n` : `${written ? "," : "["}\n${line}}`);
          written = true;
        }
        return lines.join("");
      },
      finish: () => (format === "jsonl" ? "" : written ? "\n]\n" : "[]\n"),
    };
  },
};
