// What a store remembers of its workflow, to tell the same one from an edited one and from another.
import { createHash } from "node:crypto";
import { inspect } from "node:util";
import { loopEnd } from "../../operators/loop-end.ts";
import { values } from "../../operators/values.ts";
import { isRecord } from "../../validation/is-record.ts";
import type { StoredRun } from "../../run/storage/store.ts";
import { toJson } from "../../tables/to-json.ts";
import type { Graph, Node } from "../../workflow/graph.ts";
import type { Fingerprint } from "../commits/commit.ts";

/** They change how far or how fast a run goes, and never a row. */
const LIMITS = new Set(["maxIterations", "concurrency", "workers"]);
/** Loop End's options for failing work. Like `retry`, they are what one adds in order to go on after a failure. */
const REMEDIES = new Set(["onError", "maxFailures", "onMaxIterations"]);

export function fingerprintOf({ graph, plan, schedule, parameters }: StoredRun): Fingerprint {
  const regions = schedule.regions.map(({ workers }) =>
    [...new Set(workers.map(({ operator }) => operator))].toSorted(),
  );
  return {
    operators: [...graph.nodes.values()].map((node) => [
      node.id,
      digest(shapeOf(node)),
      digest(editablesOf(node)),
    ]),
    outputs: graph.outputs.toSorted(),
    mode: plan.mode,
    regions: digest(regions),
    parameters: Object.entries(parameters).map(([name, value]) => [name, JSON.stringify(toJson(value))]),
    floats: [...graph.nodes.values()].flatMap(({ id, definition, written }) =>
      definition === values && written["floats"] ? [[id, digest(written["floats"])]] : [],
    ),
  };
}

/** Whether they have the same operators and outputs, whatever was edited in them. */
export function hasShapeOf({ operators, outputs }: Fingerprint, graph: Graph): boolean {
  const hasShape = (node: Node | undefined, shape: string) => node && digest(shapeOf(node)) === shape;
  return (
    operators.length === graph.nodes.size &&
    operators.every(([id, shape]) => hasShape(graph.nodes.get(id), shape)) &&
    digest(outputs) === digest(graph.outputs.toSorted())
  );
}

export interface Differences {
  /** Why it is another workflow, if it is. */
  readonly other: readonly string[];
  /** The operators that are the same but for their snippets or limits. */
  readonly edited: readonly string[];
  /** The parameters that had other values, as `rate = 0.1`. */
  readonly parameters: readonly string[];
}

export function differences(stored: Fingerprint, given: Fingerprint): Differences {
  const before = new Map(stored.operators.map(([id, ...digests]) => [id, digests]));
  const [floatsBefore, floats] = [new Map(stored.floats ?? given.floats), new Map(given.floats)];
  const other: string[] = [];
  const edited: string[] = [];
  for (const [id, shape, editables] of given.operators) {
    const digests = before.get(id);
    before.delete(id);
    const isSame = digests?.[0] === shape && floatsBefore.get(id) === floats.get(id);
    if (!isSame) other.push(`${JSON.stringify(id)} ${digests ? "differs" : "is new"}`);
    else if (digests[1] !== editables) edited.push(id);
  }
  for (const id of before.keys()) other.push(`${JSON.stringify(id)} is gone`);
  if (other.length === 0 && digest(stored.outputs) !== digest(given.outputs))
    other.push("the outputs differ");
  // One that is new can reach committed work only through an edit.
  const now = new Map(given.parameters);
  const parameters = stored.parameters.filter(([name, value]) => (now.get(name) ?? value) !== value);
  return { other, edited, parameters: parameters.map(([name, value]) => `${name} = ${value}`) };
}

/** Of what was written, without defaults: an option that a later version adds must not make it another workflow. */
function shapeOf({ definition, inputs, properties, snippets, written }: Node): unknown {
  const isApart = (name: string): boolean =>
    LIMITS.has(name) ||
    (definition === loopEnd && REMEDIES.has(name)) ||
    (definition === values && name === "floats");
  const rest = Object.keys(properties)
    .map((name) => [name, Object.hasOwn(written, name) ? written[name] : undefined] as const)
    .filter(([name, value]) => value !== undefined && !snippets.has(name) && !isApart(name))
    .toSorted(byName)
    .map(([name, value]) => {
      if (!isRecord(value) || ![...snippets.keys()].some((each) => each.startsWith(`${name}.`)))
        return [name, value];
      return [
        name,
        Object.entries(value).map(([key, part]) => (snippets.has(`${name}.${key}`) ? key : [key, part])),
      ];
    });
  return [definition.type, inputs.map(({ from, table }) => [from, table ?? null]).toSorted(byTable), rest];
}

function editablesOf({ definition, written, snippets, language, policy }: Node): unknown {
  // A default's source is ours, and differs from one build to the next.
  const own = [...snippets].filter(([name]) => name.includes(".") || written[name] !== undefined);
  const remedies = [...REMEDIES].filter((name) => definition === loopEnd && written[name] !== undefined);
  return [
    own.toSorted(byName).map(([name, { source }]) => [name, language, String(source)]),
    [...LIMITS].map((name) => String(written[name])),
    // Only where they are given, so that the digests of format 1 still hold.
    ...remedies.map((name) => [name, written[name]]),
    ...(policy ? [policy] : []),
  ];
}

function byName([a]: readonly [string, unknown], [b]: readonly [string, unknown]): number {
  return a < b ? -1 : Number(a > b);
}

/** Named side inputs may be written in any order. The others keep theirs. */
function byTable(a: (string | null)[], b: (string | null)[]): number {
  return byName([a[1] ?? "", 0], [b[1] ?? "", 0]);
}

function digest(value: unknown): string {
  return createHash("sha256")
    .update(JSON.stringify(describe(value, new Set())))
    .digest("hex")
    .slice(0, 16);
}

/** As JSON that tells 1n from "1". A custom operator's properties may hold anything, even themselves. */
function describe(value: unknown, within: Set<unknown>): unknown {
  if (value === null || typeof value === "string" || typeof value === "boolean") return value;
  if (typeof value !== "object")
    return [typeof value, typeof value === "function" ? value.toString() : inspect(value)];
  if (within.has(value)) return ["cycle"];
  const prototype: unknown = Object.getPrototypeOf(value);
  const isPlain = prototype === null || prototype === Object.prototype;
  const isCollection = Array.isArray(value) || value instanceof Set || value instanceof Map;
  if (!isPlain && !isCollection) {
    // Other instances, such as a connection, hold what differs from run to run.
    const isData = ArrayBuffer.isView(value) || "toJSON" in value || "schema" in value;
    return ["instance", isData ? toJson(value) : value instanceof RegExp ? String(value) : null];
  }
  within.add(value);
  const parts = (isCollection ? [...value] : Object.entries(value)).map((part) => describe(part, within));
  within.delete(value);
  return [isPlain ? "object" : "list", parts];
}
