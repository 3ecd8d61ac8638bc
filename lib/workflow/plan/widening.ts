// A column can turn out wider in a later batch: integers become floats, and anything `json`. A stored link has
// settled that before it is read, and a stream has not. This finds the readers that could tell.
import { DataType } from "apache-arrow";
import { builtIn } from "../../operators/built-in.ts";
import { cast } from "../../operators/cast.ts";
import { input } from "../../operators/input.ts";
import { map } from "../../operators/map.ts";
import { isJson } from "../../tables/column-types.ts";
import { type Graph, lookUp, type Node } from "../graph.ts";
import type { Plan } from "./plan-graph.ts";

export interface Widening {
  /** Whether the stream is sure to end. One from the caller's own code may be slow or endless. */
  readonly isFinite: boolean;
  /** Whether the operator's result can depend on a column, or a part of it, having this type and not a wider one. */
  readonly tells: (column: string, type: DataType) => boolean;
}

export function wideningInputOf({ nodes }: Graph, { regions }: Plan, node: Node): Widening | undefined {
  const tells = node.definition === cast ? castTells(node) : pythonTells(node);
  if (!tells) return undefined;
  const region = new Set(regions.find(({ operators }) => operators.includes(node.id))?.operators);
  const streaming = new Set([node]);
  for (const { inputs } of streaming) {
    for (const { from } of inputs) if (region.has(from)) streaming.add(lookUp(nodes, from));
  }
  const before = [...streaming].slice(1).map(({ definition }) => definition);
  const isFinite = before.every((definition) => definition !== input && builtIn.includes(definition));
  return !isFinite || before.includes(map) ? { isFinite, tells } : undefined;
}

function castTells({ properties }: Node): Widening["tells"] {
  const targets = new Map(Object.entries(properties["columns"] as Record<string, unknown>));
  const alike: unknown[] = [undefined, "float", "boolean", "integer", "int32", "int64"];
  return (column, type) => {
    const target = targets.get(column);
    if (DataType.isInt(type)) return !alike.includes(target);
    // Text is parsed, and a `json` cell that is text is not. A whole float loses its ".0" there.
    if (DataType.isUtf8(type)) return target === "json" && !isJson(type);
    return DataType.isFloat(type) && (target === "json" || target === "text");
  };
}

function pythonTells({ definition, snippets }: Node): Widening["tells"] | undefined {
  const code = [...snippets.values()]
    .flatMap(({ language, source }) => (language === "python" ? String(source) : []))
    .join("\n");
  if (!definition.pure || code === "") return undefined;
  const takesAnyColumn = /\brow\b(?!\.\w+\b(?!\()|\[["'])/.test(code);
  const read = new Set(
    [...code.matchAll(/\brow(?:\.(\w+)|\[(["'])(.*?)\2\])/g)].map((match) => match[1] ?? match[3]),
  );
  return (column, type) =>
    DataType.isInt(type) &&
    (takesAnyColumn || read.has(column) || (/\W/.test(column) && code.includes(column)));
}
