// An import may come out otherwise than it once did. A store that was made from it then keeps the form that it knows.
import type { Graph } from "../../workflow/graph.ts";
import { readWorkflow } from "../../workflow/read-workflow.ts";
import type { Workflow } from "../../workflow/workflow.ts";
import type { Imported, Store } from "./store.ts";

interface Forms {
  readonly imported: Imported;
  /** Stores of format 1 hold no definition, and were made from this. */
  first(): Workflow | undefined;
}

/** By the workflow of today. */
export const earlierForms = new WeakMap<Workflow, Forms>();
/** By an operator's entry, which a copy of the workflow shares. */
const imports = new WeakMap<object, Imported>();

export function importOf({ nodes }: Graph): Imported | undefined {
  return [...nodes.values()].map(({ written }) => imports.get(written)).find(Boolean);
}

/** The form to run with this store. */
export async function formFor(
  workflow: Workflow,
  store: Store | undefined,
  warn: (message: string) => void,
): Promise<Workflow> {
  const forms = earlierForms.get(workflow);
  // The caller's edits would be lost.
  if (!store || !forms || JSON.stringify(workflow) !== forms.imported.definition) return workflow;
  const form = (await storedForm(workflow, forms, store)) ?? workflow;
  const imported = { ...forms.imported, definition: JSON.stringify(form) };
  for (const entry of Object.values(form.operators)) imports.set(entry, imported);
  if (form !== workflow)
    warn("the store is from an earlier version's import, so the run keeps to that; --fresh imports it anew");
  return form;
}

async function storedForm(today: Workflow, forms: Forms, store: Store): Promise<Workflow | undefined> {
  const held = await store.held?.();
  const { origin, definition } = forms.imported;
  if (held?.imported?.origin === origin)
    return held.imported.definition === definition
      ? undefined
      : (JSON.parse(held.imported.definition) as Workflow);
  const fits = (form: Workflow): boolean => {
    const { graph } = readWorkflow(form);
    return graph !== undefined && held?.hasShapeOf(graph) === true;
  };
  const first = held && !fits(today) ? forms.first() : undefined;
  return first && fits(first) ? first : undefined;
}
