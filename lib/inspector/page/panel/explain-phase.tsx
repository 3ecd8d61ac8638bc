import type { VNode } from "preact";
import type { LoopMoment } from "../../summary/moment.ts";
import type { Roster } from "../roster.ts";
import { counted } from "../wording.ts";

/** What a loop is doing, or why it went on or stopped. */
export function explainPhase(roster: Roster, entry: LoopMoment): VNode | string {
  const end = roster.operators.get(roster.loops.get(entry.loop)?.end ?? "");
  const text = end?.snippets.find(({ name }) => name === "condition")?.text;
  const condition = text === undefined ? undefined : <code>{text}</code>;
  switch (entry.phase) {
    case "began":
      return entry.stopped
        ? "It is about to begin."
        : roster.isConcurrent(entry.loop)
          ? "Loop End is to take it next."
          : "Loop Start is at work.";
    case "output":
    case "stopped":
    case "edited":
      return "The body has its rows.";
    case "over":
      return "It had exited before the run was resumed.";
    case "empty":
      return "Its input is empty, so only the initialization ran.";
    case "failed":
      return "An operator failed in this iteration.";
    case "jumped":
      return condition ? <>Jumps back, since {condition} holds.</> : "Jumps back for the next part.";
    case "exited":
      return explainExit(entry, condition, roster.hasEach(entry.loop));
  }
}

function explainExit(
  { path, total, held }: LoopMoment,
  condition: VNode | undefined,
  hasEach: boolean,
): VNode | string {
  const done = (path.at(-1) ?? 0) + 1;
  const partsAreLeft = total !== undefined && done < total;
  const although = condition && <>, although {condition} still holds</>;
  if (held && done !== total) return <>Stopped at its maxIterations{although}.</>;
  if (!condition) return "Exited after the last part.";
  if (held)
    return (
      <>
        Ran out after the last of {counted(done, "part")}
        {although}.
      </>
    );
  if (partsAreLeft)
    return (
      <>
        Exited after {done} of {counted(total, "part")}, since {condition} is false.
      </>
    );
  // The condition's value was not recorded.
  if (hasEach && held === undefined) return <>Exited: that was the last part, or {condition} is false.</>;
  return <>Exited, since {condition} is false.</>;
}
