// The workflow while it is being written, one of Texera's operators at a time.
import { ExportError } from "./fields.ts";
import type { ExportedOperator, Link } from "./read-export.ts";
import { ShortIds } from "./short-ids.ts";
import type { Context, Step, Steps, Translation } from "./translation.ts";
import { withVariables } from "./variables.ts";

export class Draft {
  readonly operators = new Map<string, Step>();
  readonly #ids = new ShortIds();
  readonly #names: ReadonlyMap<ExportedOperator, string>;
  /** For each operator that has been added, the id of each output port's rows. */
  readonly #ports = new Map<ExportedOperator, readonly string[]>();

  constructor(operators: readonly ExportedOperator[]) {
    // The user's names are given out before those of the extra steps.
    this.#names = new Map(operators.map((each) => [each, this.#ids.fromNames(each.displayName, each.type)]));
  }

  has(operator: ExportedOperator): boolean {
    return this.#ports.has(operator);
  }

  portsOf(operator: ExportedOperator): readonly string[] {
    return this.#ports.get(operator) ?? [this.#names.get(operator)!];
  }

  idOf({ from, port }: Link): string {
    const ports = this.portsOf(from);
    const id = this.#ports.has(from) ? ports[port] : ports[0];
    if (id !== undefined) return id;
    throw new ExportError(`it reads output port ${port} of ${from.label}, which gives no rows there`);
  }

  /** Adds an operator that stands for none of Texera's, and gives its id. */
  addStep(wanted: string, step: Step): string {
    const id = this.#ids.claim(wanted);
    this.operators.set(id, step);
    return id;
  }

  addTables(id: string, tables: Readonly<Record<string, string>>): void {
    const step = this.operators.get(id)!;
    this.operators.set(id, { ...step, tables: { ...(step["tables"] as object | undefined), ...tables } });
  }

  /** Its last step gets its name, so that the result is found under that. */
  add(
    operator: ExportedOperator,
    translate: Translation,
    given: Pick<Context, "inLoop" | "hasState" | "dataset" | "warn">,
  ): void {
    const name = this.#names.get(operator)!;
    const add = (step: Step, id = this.#ids.claim(`${name}-${step.type}`)): string => {
      this.operators.set(id, given.inLoop ? withVariables(step) : step);
      return id;
    };
    const inputs = (port = 0): string[] => {
      const links = operator.inputs[port]?.links ?? [];
      if (links.length > 0) return links.map((link) => this.idOf(link));
      throw new ExportError(`no enabled operator is linked to its input port ${port}`);
    };
    const input = (port = 0): string => {
      const ids = inputs(port);
      return ids.length === 1 ? ids[0]! : add({ type: "union", input: ids });
    };
    const addInRow = (steps: Steps, last: string): string => {
      const needed = steps.filter((step) => step !== false && step !== undefined);
      let previous: string | undefined;
      for (const [at, { type, ...rest }] of needed.entries()) {
        const input = previous ?? rest["input"];
        previous = add(
          { type, ...(input !== undefined && { input }), ...rest },
          at === needed.length - 1 ? last : undefined,
        );
      }
      return last;
    };

    const translated = translate({ ...given, operator, inputs, input, add: (step) => add(step) });
    const ports =
      "ports" in translated
        ? Object.entries(translated.ports).map(([port, steps]) =>
            addInRow(steps, this.#ids.claim(name + port)),
          )
        : [addInRow(translated, name)];
    this.#ports.set(operator, ports);
  }
}
