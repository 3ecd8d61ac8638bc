// Who is who in a run: look-ups over its outline.
import { STORE, type TracedActor, type WorkflowRecord } from "../trace/records.ts";
import type { Outline } from "../protocol.ts";
import type { Selection } from "./selection.ts";
import { shortenApart } from "./shorten.ts";

export type Operator = WorkflowRecord["operators"][number];
export type Loop = WorkflowRecord["loops"][number];

export class Roster {
  readonly workflow: WorkflowRecord;
  readonly actors: readonly TracedActor[];
  readonly byId: ReadonlyMap<string, TracedActor>;
  readonly operators: ReadonlyMap<string, Operator>;
  readonly loops: ReadonlyMap<string, Loop>;
  readonly #shortIds = new Map<number, ReadonlyMap<string, string>>();
  readonly #workers = new Map<string, TracedActor[]>();
  readonly #coordinators = new Map<string, TracedActor[]>();

  constructor({ workflow, actors }: Outline) {
    this.workflow = workflow;
    this.actors = actors;
    this.byId = new Map(actors.map((actor) => [actor.id, actor]));
    this.operators = new Map(workflow.operators.map((operator) => [operator.id, operator]));
    this.loops = new Map(workflow.loops.map((loop) => [loop.start, loop]));
    for (const actor of actors) {
      if (actor.kind === "controller") continue;
      const index = actor.kind === "worker" ? this.#workers : this.#coordinators;
      const key = actor.kind === "worker" ? (actor.operators[0] ?? "") : ownId(actor);
      index.set(key, [...(index.get(key) ?? []), actor]);
    }
  }

  /** One, unless the operator has `workers` or stands in a concurrent loop. */
  workersOf(operator: string): readonly TracedActor[] {
    return this.#workers.get(operator) ?? [];
  }

  coordinatorsOf(region: string): readonly TracedActor[] {
    return this.#coordinators.get(region) ?? [];
  }

  /** The loops around an operator, outermost first. */
  nestOf(operator: string): readonly string[] {
    return this.workflow.regions.find(({ operators }) => operators.includes(operator))?.loops ?? [];
  }

  /** An operator's id in about so many columns, and still unlike every other. */
  shortId(id: string, columns: number): string {
    if (!this.#shortIds.has(columns))
      this.#shortIds.set(columns, shortenApart([...this.operators.keys()], columns));
    return this.#shortIds.get(columns)?.get(id) ?? id;
  }

  hasEach(loop: string): boolean {
    return this.operators.get(loop)?.properties.some(({ name }) => name === "each") ?? false;
  }

  isConcurrent(loop: string): boolean {
    const concurrency = this.operators.get(loop)?.properties.find(({ name }) => name === "concurrency");
    return Number(concurrency?.text ?? 1) !== 1;
  }

  /** A loop inside a concurrent one runs only in lanes, which the controller does not step through. */
  canStep(loop: string): boolean {
    return !this.nestOf(loop)
      .slice(0, -1)
      .some((outer) => this.isConcurrent(outer));
  }

  selectionOf(id: string): Selection | undefined {
    const actor = this.byId.get(id);
    if (actor?.kind === "worker") return { kind: "operator", id: actor.operators[0] ?? "", actor: id };
    if (actor?.kind === "coordinator") return { kind: "region", id: ownId(actor), actor: id };
    return actor && { kind: "controller", id: "", actor: id };
  }

  /** A short name for a message's sender or receiver. */
  nameOf(id: string, columns = Infinity): string {
    const actor = this.byId.get(id);
    if (!actor) return id === STORE ? id : "client";
    const own = {
      controller: "controller",
      coordinator: `region ${ownId(actor)}`,
      worker: this.shortId(ownId(actor), columns),
    }[actor.kind];
    return actor.lane === "" ? own : `${own} · ${laneName(actor.lane)}`;
  }
}

/** The id of its worker plan or region. */
function ownId({ id, lane, kind }: TracedActor): string {
  return id.slice(lane.length + kind.length + 1);
}

function laneName(prefix: string): string {
  return `lane ${[...prefix.matchAll(/#(\d+)\/(?=lane:|$)/g)].map(([, number]) => number).join(".")}`;
}
