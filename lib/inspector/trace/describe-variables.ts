// A loop's variables as records. The work for each is bounded, however large it is.
import { crc32 } from "node:zlib";
import { RecordBatch, Table } from "apache-arrow";
import type { Variables } from "../../snippets/host.ts";
import { cellsOf } from "../../tables/cell-reader.ts";
import { fromArrow } from "../../tables/from-arrow.ts";
import { Decimal } from "../../tables/value.ts";
import { canBeTyped } from "../typed-value.ts";
import { describeBatches, describeObjects, most as mostOfRows } from "./describe-rows.ts";
import { clip, describeValue } from "./describe-value.ts";
import { isAbridged } from "./is-abridged.ts";
import type { Preview, TracedVariable } from "./records.ts";

const most = { variables: 50, characters: 200, numbers: 12, items: 2000, depth: 8 };

export function describeVariables(variables: Variables): TracedVariable[] {
  const entries = Object.entries(variables);
  const described = entries.slice(0, most.variables).map(([name, value]): TracedVariable => {
    const variable = describeScalar(name, value);
    try {
      const fixed = !canBeTyped(value) || undefined;
      return { ...variable, fixed, ...describeContents(value, isAbridged(variable.text)) };
    } catch {
      // A getter or a proxy of the user's threw, which is no reason to fail the run.
      return variable;
    }
  });
  const more = entries.length - described.length;
  return more > 0 ? [...described, { name: "…", text: `${more} more`, fixed: true }] : described;
}

function describeScalar(name: string, value: unknown): Pick<TracedVariable, "name" | "text" | "number"> {
  const text = describeValue(value, most.characters);
  // From the text, in which a secret is blanked.
  const number = isNumeric(value) && Number.isFinite(Number(text)) ? Number(text) : undefined;
  return { name: clip(name, most.characters), text, number };
}

function isNumeric(value: unknown): boolean {
  return typeof value === "number" || typeof value === "bigint" || value instanceof Decimal;
}

function describeContents(value: unknown, needsHash: boolean): Partial<TracedVariable> | undefined {
  if (!needsHash && (typeof value !== "object" || isNumeric(value))) return undefined;
  const leaves: Leaf[] = [];
  const walk: Walk = { items: most.items };
  const isWhole = gather("", value, leaves, walk, 0);
  const numeric = leaves.filter(([, leaf]) => isNumeric(leaf));
  const length = Array.isArray(value) ? value.length : isTable(value) ? value.numRows : undefined;
  const numbers: Leaf[] = isWhole && numeric.length <= most.numbers ? numeric : [];
  if (length !== undefined) numbers.push([".length", length]);
  return {
    fixed: walk.fixed,
    hash:
      needsHash && isWhole
        ? crc32(leaves.map(([name, leaf]) => name + describeValue(leaf, Infinity)).join())
        : undefined,
    numbers: numbers.length > 0 ? numbers.map(([name, leaf]) => describeScalar(name, leaf)) : undefined,
    preview: previewOf(value),
  };
}

type Leaf = readonly [name: string, value: unknown];

interface Walk {
  /** How many more it may look at. */
  items: number;
  /** It has met a value that an edit would turn into another kind. */
  fixed?: true;
}

/** Lists all that a value holds, and says whether it could. */
function gather(name: string, value: unknown, leaves: Leaf[], walk: Walk, depth: number): boolean {
  const isObject = typeof value === "object" && value !== null;
  const given = isObject ? fromArrow(value) : value;
  if (!canBeTyped(given)) walk.fixed = true;
  walk.items -= typeof given === "string" ? 1 + given.length / 100 : 1;
  if (walk.items < sizeOf(given) || depth > most.depth) return false;
  const children = isObject ? childrenOf(given as object) : [];
  if (children.length === 0) leaves.push([name, given]);
  return children.every(([key, child]) => gather(name + key, child, leaves, walk, depth + 1));
}

function sizeOf(value: unknown): number {
  if (isTable(value)) return value.numRows * value.numCols;
  if (value instanceof Map || value instanceof Set) return value.size;
  return isList(value) ? value.length : 0;
}

function childrenOf(value: object): Leaf[] {
  if (isTable(value)) {
    return value.schema.fields.map(({ name }, at) => [
      `.${name}`,
      value.getChildAt(at)?.data.flatMap(cellsOf),
    ]);
  }
  if (value instanceof Map)
    return Array.from(value, ([key, item]) => [`[${describeValue(key, most.characters)}]`, item]);
  if (isList(value) || value instanceof Set) return Array.from(value, (item, at) => [`[${at}]`, item]);
  if (typeof (value as { toJSON?: unknown }).toJSON === "function") return [];
  return Object.keys(value)
    .slice(0, most.items + 1)
    .map((key) => [`.${key}`, Reflect.get(value, key)]);
}

function previewOf(value: unknown): Preview | undefined {
  if (isTable(value)) return describeBatches(Table.isTable(value) ? value.batches : [value]);
  if (!Array.isArray(value) || value.length === 0) return undefined;
  const first = (value as unknown[]).slice(0, mostOfRows.rows);
  const rows = first.flatMap((item) => (typeof item === "object" && item !== null ? [fromArrow(item)] : []));
  const areRows =
    rows.length === first.length &&
    rows.every((row) => [Object.prototype, null].includes(Object.getPrototypeOf(row) as object));
  return areRows ? describeObjects(rows) : undefined;
}

function isTable(value: unknown): value is Table | RecordBatch {
  return Table.isTable(value) || RecordBatch.isRecordBatch(value);
}

function isList(value: unknown): value is readonly unknown[] {
  return Array.isArray(value) || (ArrayBuffer.isView(value) && "length" in value);
}
