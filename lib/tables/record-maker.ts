import { compileIfAllowed, objectLiteral } from "./written-code.ts";
import type { Row, Value } from "./value.ts";

type Cells = readonly ((index: number) => Value)[];

/** Compiling pays for itself from about this many rows. */
const MANY = 512;

/** Makes the object for a position from a reader for each of its fields. About `count` will be asked for. */
export function recordMaker(names: readonly string[], cells: Cells, count: number): (index: number) => Row {
  const compiled = count >= MANY && compiledMaker(names);
  if (compiled) return compiled(cells);
  if (names.includes("__proto__"))
    return (i) => Object.fromEntries(names.map((name, c) => [name, cells[c]!(i)]));
  return (i) => {
    const row: Row = {};
    for (let c = 0; c < cells.length; c++) row[names[c]!] = cells[c]!(i);
    return row;
  };
}

/** An object literal is several times quicker than setting fields by name. */
function compiledMaker(names: readonly string[]): ((cells: Cells) => (index: number) => Row) | undefined {
  return compileIfAllowed(names.length, `return (i) => (${objectLiteral(names, (_, c) => `c${c}(i)`)})`);
}
