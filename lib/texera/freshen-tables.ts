import type { Draft } from "./draft.ts";
import type { Loops } from "./find-loops.ts";

/** The usual ways to use `table`, none of which can change it. */
const READING = /\blen\(table\)|^\s*table(\.iloc\[[^[\]]*\])?\s*$/g;

/** Texera reads `table` afresh in each iteration. That takes time, so it is left out where it cannot show. */
export function freshenTables(draft: Draft, { ends }: Loops): void {
  for (const [start, end] of ends) {
    if (!draft.has(start)) continue;
    const { initialization, output } = start.properties;
    const { update, condition } = end.properties;
    const mayChange = [initialization, output, update, condition].some(
      (code) => typeof code === "string" && /\btable\b/.test(code.replaceAll(READING, "")),
    );
    const id = draft.portsOf(start)[0]!;
    if (mayChange) draft.operators.set(id, { ...draft.operators.get(id)!, freshTable: true });
  }
}
