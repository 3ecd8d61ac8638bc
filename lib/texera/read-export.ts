// From an export's JSON to its enabled operators, each with the links into its ports.
import * as v from "valibot";
import { isRecord } from "../validation/is-record.ts";
import { findCycle, topologicalOrder } from "../workflow/topological-order.ts";
import { blankOr, count, ExportError, listOf, name, readFields } from "./fields.ts";
import { isBareExport, isSavedRecord } from "./is-texera-export.ts";

export interface Link {
  readonly from: ExportedOperator;
  /** The position of the output port. */
  readonly port: number;
}

export interface ExportedOperator {
  readonly type: string;
  readonly displayName: string | undefined;
  /** How messages name it. */
  readonly label: string;
  readonly properties: Readonly<Record<string, unknown>>;
  readonly viewResult: boolean;
  readonly inputs: readonly InputPort[];
}

interface InputPort {
  readonly links: Link[];
  /** The ports that must finish first. */
  readonly dependencies: readonly number[];
}

const dependency = v.union([
  count,
  v.pipe(
    v.object({ id: blankOr(count, 0) }),
    v.transform(({ id }) => id),
  ),
]);

/** The oldest files give a port as its id alone. */
const port = v.pipe(
  v.unknown(),
  v.transform((given) => (typeof given === "string" ? { portID: given } : given)),
  v.object({ portID: name, dependencies: listOf(dependency) }),
);

const end = v.object({ operatorID: name, portID: name });

const exportSchema = v.object({
  operators: v.array(
    v.object({
      operatorID: name,
      operatorType: name,
      operatorProperties: blankOr(v.custom<Record<string, unknown>>(isRecord, "Expected an object"), {}),
      inputPorts: listOf(port),
      outputPorts: listOf(port),
      isDisabled: blankOr(v.boolean(), false),
      viewResult: blankOr(v.boolean(), false),
      customDisplayName: blankOr(v.string()),
    }),
  ),
  links: v.array(v.object({ source: end, target: end })),
});

const quote = JSON.stringify;

/** The operators come in the order of flow. */
export function readExport(given: unknown, warn: (message: string) => void): ExportedOperator[] {
  const json = isSavedRecord(given) ? parsed(given.content) : given;
  if (!isBareExport(json)) throw new ExportError('it is not an object with lists of "operators" and "links"');
  const { operators, links } = readFields(exportSchema, json);
  const byId = new Map<string, { written: (typeof operators)[number]; operator: ExportedOperator }>();
  for (const written of operators) {
    const { operatorID: id, operatorType: type, customDisplayName: displayName, viewResult } = written;
    if (byId.has(id)) throw new ExportError(`two operators have the id ${quote(id)}`);
    const label = `${type} ${quote(displayName ?? id)}`;
    const inputs = written.inputPorts.map(({ dependencies }) => ({ links: [], dependencies }));
    const properties = written.operatorProperties;
    byId.set(id, { written, operator: { type, displayName, label, properties, viewResult, inputs } });
    if (written.isDisabled) warn(`${label} is disabled, and left out.`);
  }

  function find({ operatorID, portID }: v.InferOutput<typeof end>, side: "inputPorts" | "outputPorts") {
    const found = byId.get(operatorID);
    if (!found) throw new ExportError(`a link names the operator ${quote(operatorID)}, which is not in it`);
    const port = found.written[side].findIndex((each) => each.portID === portID);
    if (port >= 0) return { operator: found.operator, port };
    throw new ExportError(
      `a link names the port ${quote(portID)}, which ${found.operator.label} does not have`,
    );
  }

  for (const { source, target } of links) {
    if ([source, target].some(({ operatorID }) => byId.get(operatorID)?.written.isDisabled)) continue;
    const [from, to] = [find(source, "outputPorts"), find(target, "inputPorts")];
    to.operator.inputs[to.port]!.links.push({ from: from.operator, port: from.port });
  }
  return inOrderOfFlow(
    [...byId.values()].flatMap(({ written, operator }) => (written.isDisabled ? [] : operator)),
  );
}

function parsed(content: unknown): unknown {
  try {
    return typeof content === "string" ? JSON.parse(content) : content;
  } catch (error) {
    throw new ExportError(`its "content" is not JSON: ${(error as Error).message}`);
  }
}

export function linksInto({ inputs }: ExportedOperator): Link[] {
  return inputs.flatMap(({ links }) => links);
}

export function sourcesOf(operator: ExportedOperator): ExportedOperator[] {
  return linksInto(operator).map(({ from }) => from);
}

function inOrderOfFlow(operators: readonly ExportedOperator[]): ExportedOperator[] {
  const order = topologicalOrder(operators, sourcesOf);
  if (order.length === operators.length) return order;
  const leftOut = new Set(operators);
  for (const operator of order) leftOut.delete(operator);
  const cycle = findCycle(leftOut, sourcesOf).map(({ label }) => label);
  throw new ExportError(`its links form a cycle, ${cycle.join(" -> ")}`);
}
