// In Texera a UDF can start a state outside any loop. Here only loops have state, so such a UDF, and with it all
// that comes after it, is placed in a loop of one iteration.
import type { Draft } from "./draft.ts";
import type { Loops } from "./find-loops.ts";
import { withStateOf } from "./operators/control.ts";
import { type ExportedOperator, linksInto, sourcesOf } from "./read-export.ts";
import type { Step } from "./translation.ts";

function startsState(operator: ExportedOperator, { open }: Loops): boolean {
  const { code } = operator.properties;
  const isOutside = open.get(operator)!.length === 0;
  return isOutside && typeof code === "string" && /^[^#\n]*\bproduce_state_on_(start|finish)\b/m.test(code);
}

/** The operators that start a state outside a loop, and those that it reaches. */
export function findCarriers(operators: readonly ExportedOperator[], loops: Loops): Set<ExportedOperator> {
  const carriers = new Set<ExportedOperator>();
  for (const operator of operators) {
    if (startsState(operator, loops) || sourcesOf(operator).some((source) => carriers.has(source)))
      carriers.add(operator);
  }
  return carriers;
}

export function carryState(draft: Draft, carriers: ReadonlySet<ExportedOperator>, loops: Loops): void {
  if (carriers.size === 0) return;
  const state = draft.addStep("state", {
    type: "loopStart",
    input: draft.addStep("state-range", { type: "range", count: 1 }),
    initialization: "from pytexera import join_state",
    output: "None",
  });
  draft.addStep("state-end", { type: "loopEnd", input: state, update: "pass", condition: "False" });
  for (const operator of carriers) {
    const id = draft.portsOf(operator)[0]!;
    const isOutside = loops.open.get(operator)!.length === 0;
    if (isOutside && draft.operators.get(id)!.type === "udf") draft.addTables(id, { state });
  }
  for (const [start, end] of loops.ends) {
    if (loops.open.get(start)!.length > 1 || !carriers.has(end)) continue;
    const inside = [...carriers].filter((each) => each === end || loops.open.get(each)![0] === start);
    const entering = inside
      .flatMap(linksInto)
      .filter(({ from }) => carriers.has(from) && loops.open.get(from)!.length === 0);
    joinState(draft, draft.portsOf(start)[0]!, new Set(entering.map((link) => draft.idOf(link))));
  }
}

/** A loop takes its outer state at Loop Start alone, so that of its side inputs is led there too. */
function joinState(draft: Draft, id: string, sources: ReadonlySet<string>): void {
  const start = draft.operators.get(id)!;
  const { input: rows, initialization } = start as Step & Record<"input" | "initialization", string>;
  const others = [...sources].filter((source) => source !== rows);
  draft.operators.set(id, {
    ...start,
    ...(others.length > 0 && { input: draft.addStep(`${id}-script`, withStateOf(others, rows)) }),
    initialization: `${initialization}\njoin_state(globals())`,
  });
}
