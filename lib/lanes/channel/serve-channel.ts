import { andThen } from "../../../actors/awaitable.ts";
import { restoreVariables, saveVariables } from "../../snippets/javascript/saved-variables.ts";
import type { Channel } from "../../run/assembly.ts";
import type { Asking } from "../../run/questions/asking.ts";
import { unpack } from "../packed-result.ts";
import type { OfLanes, OfRun } from "./channel.ts";
import { unpackEvent } from "./events.ts";
import { spanIds } from "./spans.ts";

/** The run's end of the channel to lanes that are elsewhere. */
export function serveChannel(
  { files, ledger, questions, reporter, streams, breakpoints }: Channel,
  print: (text: string) => void,
  lanes: OfLanes,
): OfRun {
  return {
    print,
    note: (note) => files.note(note),
    take: (step, call) => ledger.take(step, call),
    enter: (shares, isCall) =>
      ledger.enter(
        shares.map((share) => ({ ...share, isCopy: true })),
        isCall,
      ),
    reach: (turn) => ledger.reach(turn),
    begin: (turn) => ledger.begin(turn),
    leave: (turn, leaving) => ledger.leave(turn, leaving),
    countFailure: (step) => ledger.countFailure(step),
    halt: () => ledger.halt(),
    ask: (saved) =>
      andThen(questions.ask(restoreVariables(saved)["asking"] as Asking), (answer) =>
        answer === "park" ? answer : saveVariables(answer),
      ),
    watch: (saved, number) =>
      questions.watch?.(restoreVariables(saved)["askings"] as Asking[], () => lanes.wake(number)) ?? true,
    breakFor: async (reason) => breakpoints?.breakFor(reason),
    tell(packed) {
      const event = unpackEvent(packed);
      if (event.type === "warning") {
        const { type: _, ...warning } = event;
        reporter.warn(warning);
      } else reporter.events.next(event);
      return spanIds.get(event);
    },
    stream: ({ loopEnd, iteration, outer, rows }) =>
      streams.of(loopEnd).finished(iteration, () => unpack(rows), outer),
  };
}
