// Code cannot be sent. An operator that holds any travels as a reference, and the other side takes it from its own
// import of the module whose default export is the workflow.
import { hash } from "node:crypto";
import { isRecord } from "../../validation/is-record.ts";
import { WorkflowError } from "../../validation/workflow-error.ts";
import type { Workflow, WorkflowOperator } from "../../workflow/workflow.ts";
import type { Imported } from "./import-workflow.ts";

/** What `laneWorkflow` sets, which holds over the module's. */
const SET_BY_RUN = ["input", "language"];
const MOST_DEPTH = 8;

interface Reference {
  readonly type: string;
  /** What the module's operator must look like. */
  readonly likeness: string;
  readonly set: Readonly<Record<string, unknown>>;
}

export interface Sendable {
  /** Without the operators that hold code. */
  readonly workflow: Workflow;
  readonly references: ReadonlyMap<string, Reference>;
  /** With a run's `version`, the text of functions is not compared. */
  readonly hasVersion: boolean;
}

export function withoutCode(workflow: Workflow, holders: ReadonlySet<string>, hasVersion: boolean): Sendable {
  const entries = Object.entries(workflow.operators);
  const referenceTo = (operator: WorkflowOperator): Reference => ({
    type: typeOf(operator),
    likeness: likenessOf(operator, hasVersion),
    set: Object.fromEntries(Object.entries(operator).filter(([key]) => SET_BY_RUN.includes(key))),
  });
  return {
    workflow: { ...workflow, operators: Object.fromEntries(entries.filter(([id]) => !holders.has(id))) },
    references: new Map(
      entries.flatMap(([id, operator]) => (holders.has(id) ? [[id, referenceTo(operator)]] : [])),
    ),
    hasVersion,
  };
}

/** Throws a `WorkflowError` if the module's workflow is not the one that was sent. */
export function withCode({ workflow, references, hasVersion }: Sendable, imported: Imported): Workflow {
  const { operators } = (imported.workflow ?? {}) as Partial<Workflow>;
  const taken = [...references].map(([id, { type, likeness, set }]) => {
    const refuse = (message: string): never => {
      throw new WorkflowError([{ operator: id, message: `"module" ${message}` }]);
    };
    const own = operators && Object.hasOwn(operators, id) ? operators[id] : undefined;
    if (!own || typeOf(own) !== type)
      return refuse("must export the workflow that is run as its default, but that has no such operator");
    if (likenessOf(own, hasVersion) !== likeness) {
      const hint = `; if it has only been compiled in another way, give the option "version"`;
      refuse(
        `must export the workflow that is run as its default, but has this operator otherwise${hasVersion ? "" : hint}`,
      );
    }
    const definition = imported.operators.find((each) => isRecord(each) && each.type === own.type);
    return [id, { ...own, ...set, ...(definition && { type: definition }) }] as const;
  });
  return { ...workflow, operators: { ...workflow.operators, ...Object.fromEntries(taken) } };
}

function typeOf({ type }: WorkflowOperator): string {
  return typeof type === "string" ? type : type.type;
}

function likenessOf(operator: WorkflowOperator, hasVersion: boolean): string {
  function describe(value: unknown, depth: number): unknown {
    if (typeof value === "function") return hasVersion ? "function" : String(value);
    if (typeof value !== "object" || value === null) return `${typeof value} ${String(value)}`;
    if (depth < MOST_DEPTH && Array.isArray(value)) return value.map((part) => describe(part, depth + 1));
    // What an instance holds, such as a client's connections, differs from one thread to the next.
    if (depth >= MOST_DEPTH || !isRecord(value) || Object.getPrototypeOf(value) !== Object.prototype)
      return "object";
    return Object.entries(value).map(([key, part]) => [key, describe(part, depth + 1)]);
  }
  // It is kept in a store on Temporal, and a property may hold a key.
  return hash("sha256", JSON.stringify(describe(takenFromModule(operator), 0)));
}

export function takenFromModule(operator: object): object {
  return Object.fromEntries(
    Object.entries(operator).filter(([key]) => key !== "type" && !SET_BY_RUN.includes(key)),
  );
}
