import type { Row, Value } from "./value.ts";

type Cells = readonly ((index: number) => Value)[];
type Maker = (cells: Cells) => (index: number) => Row;

/** Compiling pays for itself from about this many rows. */
const MANY = 512;
const MOST_CACHED = 256;
const makers = new Map<string, Maker | undefined>();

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
function compiledMaker(names: readonly string[]): Maker | undefined {
  const key = JSON.stringify(names);
  if (!makers.has(key)) {
    if (makers.size === MOST_CACHED) makers.clear();
    makers.set(key, compile(names));
  }
  return makers.get(key);
}

function compile(names: readonly string[]): Maker | undefined {
  // Only as a computed key is `__proto__` an ordinary one.
  const fields = names.map(
    (name, c) => `${name === "__proto__" ? '["__proto__"]' : JSON.stringify(name)}: c${c}(i)`,
  );
  try {
    // oxlint-disable-next-line typescript/no-implied-eval -- names enter as JSON strings only
    return new Function(
      `[${names.map((_, c) => `c${c}`).join()}]`,
      `return (i) => ({ ${fields.join()} })`,
    ) as Maker;
  } catch (error) {
    // A page's content security policy may forbid compiling.
    if (error instanceof EvalError) return undefined;
    throw error;
  }
}
