// The workers of one operator that is no end of a loop.
import type { Operator } from "../../actors/operator.ts";
import type { Role, WorkerPlan } from "../../actors/schedule.ts";
import type { OperatorDefinition } from "../operators/define-operator.ts";
import { isAsk } from "../workflow/asking.ts";
import { type Graph, lookUp } from "../workflow/graph.ts";
import type { WorkerOutline } from "../workflow/plan/outline-regions.ts";
import type { Plan } from "../workflow/plan/plan-graph.ts";
import { wideningInputOf } from "../workflow/plan/widening.ts";
import { AdaptedOperator, type OperatorNeeds } from "./adapt-operator.ts";
import { supervise, type Supervisors } from "./attempts/supervise.ts";
import { AskGate } from "./questions/ask-gate.ts";
import { countOnce } from "./questions/count-once.ts";
import { finishTogether } from "./questions/finish-together.ts";
import type { Asker } from "./questions/asking.ts";
import { settleTypes } from "./settle-types.ts";
import { everyNth, spreadOverWorkers } from "./spread-over-workers.ts";
import type { Wrap } from "./stop-early.ts";

interface WorkerNeeds extends OperatorNeeds, Supervisors {
  readonly graph: Graph;
  readonly plan: Plan;
  readonly questions: Asker;
}

/** `early` is given for an operator between a source that stops early and its limits. */
export function operatorWorkers(
  worker: WorkerOutline,
  needs: WorkerNeeds,
  early: Wrap | undefined,
): WorkerPlan[] {
  const { graph, plan, questions, watcher } = needs;
  const node = lookUp(graph.nodes, worker.id);
  const asking = isAsk(node) ? new AskGate(node, questions) : undefined;
  const definition = (asking?.definition ?? node.definition) as OperatorDefinition;
  const abandonable = node.policy !== undefined || worker.skipsTo !== undefined;
  const widening = early ? undefined : wideningInputOf(graph, plan, node);
  // Which of several workers failed first would be a matter of chance, and none would see all the types.
  const mayShare = definition.takesWorkers && !abandonable && !widening;
  const count = mayShare ? Number(node.properties["workers"] ?? 1) : 1;

  const counting = asking || needs.hasJournal ? countOnce(node.id, needs.tally) : undefined;
  const together = count > 1 && needs.hasJournal ? finishTogether(count) : undefined;

  const parts = Array.from({ length: count }, (_, turn) => {
    const adapted = new AdaptedOperator(node, definition, needs, { counted: turn === 0, abandonable });
    const own = widening ? settleTypes(adapted, widening) : (early?.(adapted) ?? adapted);
    const plain = { kind: "operator", operator: own } satisfies Role;
    const role = watcher.wrapRole?.(plain, node.id) ?? plain;
    const shared =
      count > 1 && everyNth(role.operator as Operator, turn, count, (batch) => adapted.countRows(batch));
    const supervision = supervise(node, needs, asking, adapted);
    return {
      ...(counting?.(supervision) ?? supervision),
      // A question's time runs from when it was first put, and not from this attempt's start.
      ...(asking && { timeout: undefined }),
      role: shared ? { ...plain, operator: together?.(shared) ?? shared } : role,
    };
  });
  return count > 1 ? spreadOverWorkers(worker, parts, graph) : parts.map((only) => ({ ...worker, ...only }));
}
