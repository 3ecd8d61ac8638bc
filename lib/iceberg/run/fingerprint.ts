// What a store remembers of its workflow, to tell the same one from an edited one and from another.
// It is digests, since a workflow may hold keys and rows that have no business in a store.
import { loopEnd } from "../../operators/loop-end.ts";
import { values } from "../../operators/values.ts";
import { importOf } from "../../run/storage/earlier-form.ts";
import type { StoredRun } from "../../run/storage/store.ts";
import { versionOf } from "../../run/version/version.ts";
import { writtenSnippets } from "../../run/version/written-snippets.ts";
import { toJson } from "../../tables/to-json.ts";
import { isRecord } from "../../validation/is-record.ts";
import type { Node } from "../../workflow/graph.ts";
import { withoutSecrets } from "../../workflow/parameters.ts";
import type { Fingerprint } from "../commits/commit.ts";
import { digest, type Spell } from "./digest.ts";

/** They change how far or how fast a run goes, and never a row. */
const LIMITS = new Set(["maxIterations", "concurrency", "workers"]);
/** Loop End's options for failing work. Like `retry`, they are what one adds in order to go on after a failure. */
const REMEDIES = new Set(["onError", "maxFailures", "onMaxIterations"]);

export function fingerprintOf({ graph, plan, schedule, parameters, options }: StoredRun): Fingerprint {
  const regions = schedule.regions.map(({ workers }) =>
    [...new Set(workers.map(({ operator }) => operator))].toSorted(),
  );
  return {
    operators: [...graph.nodes.values()].map((node) => {
      const texts: string[] = [];
      const setAside: Spell = (text) => (texts.push(text), "");
      const shape = digest([shapeOf(node), floatsOf(node)], setAside);
      const editables = digest(editablesOf(node, setAside));
      return { id: node.id, shape, editables, functions: digest(texts) };
    }),
    setup: digest(graph.setup.map(({ language, source }) => [language, source] as const).toSorted(byName)),
    version: versionOf(graph, options),
    outputs: graph.outputs.toSorted(),
    mode: plan.mode,
    regions: digest(regions),
    parameters: Object.entries(withoutSecrets(graph, parameters)).map(([name, value]) => [
      name,
      digest(JSON.stringify(toJson(value))),
    ]),
    imported: importOf(graph),
  };
}

/** Of what was written, without defaults: an option that a later version adds must not make it another workflow. */
export function shapeOf({ definition, inputs, properties, snippets, written }: Node): unknown {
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

/** Which of the whole numbers of `values` were written as floats. */
export function floatsOf({ definition, written }: Node): unknown {
  return definition === values ? written["floats"] : undefined;
}

/** What `--resume` allows to be edited. */
export function editablesOf(node: Node, spell: Spell): unknown {
  const { definition, written, language, policy } = node;
  const remedies = [...REMEDIES].filter((name) => definition === loopEnd && written[name] !== undefined);
  return [
    writtenSnippets(node)
      .map(({ name, source }) => [name, source] as const)
      .toSorted(byName)
      .map(([name, source]) => [name, language, typeof source === "string" ? source : spell(String(source))]),
    [...LIMITS].map((name) => String(written[name])),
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
