// An import may come out otherwise than it once did. A store that was made from it then keeps the form that it knows.
import { readWorkflow } from "../../workflow/read-workflow.ts";
import type { Workflow } from "../../workflow/workflow.ts";
import type { Store } from "./store.ts";

/** By the workflow of today. It gives nothing if there was no other form. */
export const earlierForms = new WeakMap<Workflow, () => Workflow | undefined>();

/** The form to run with this store. */
export async function formFor(
  workflow: Workflow,
  store: Store | undefined,
  warn: (message: string) => void,
): Promise<Workflow> {
  async function isStored(form: Workflow): Promise<boolean> {
    const { graph } = readWorkflow(form);
    return graph !== undefined && (await store?.isOf?.(graph)) === true;
  }

  const earlier = store && earlierForms.get(workflow)?.();
  if (!earlier || !(await isStored(earlier)) || (await isStored(workflow))) return workflow;
  warn("the store is from an earlier version's import, so the run keeps to that; --fresh imports it anew");
  return earlier;
}
