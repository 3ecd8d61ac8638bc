import { readFileSync } from "node:fs";
import { SourceMap, type SourceOrigin } from "node:module";
import { dirname, resolve } from "node:path";
import { pathToFileURL } from "node:url";

/** Turns a compiled spec's places into its sources'. Node's own flag would read every dependency's maps too. */
export function inSource(output: string, compiled: string): string {
  const map = new SourceMap(JSON.parse(readFileSync(`${compiled}.map`, "utf8")));
  return output.replaceAll(/(file:\S+):(\d+):(\d+)/g, (place, url: string, line: string, column: string) => {
    const origin: Partial<SourceOrigin> = map.findOrigin(Number(line), Number(column));
    if (url !== pathToFileURL(compiled).href || origin.fileName === undefined) return place;
    return `${resolve(dirname(compiled), origin.fileName)}:${origin.lineNumber}:${origin.columnNumber}`;
  });
}
