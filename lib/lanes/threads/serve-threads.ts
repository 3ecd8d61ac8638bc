import { restoreVariables, saveVariables } from "../../snippets/javascript/saved-variables.ts";
import type { Row } from "../../tables/value.ts";
import type { Assembly } from "../../run/assembly.ts";
import { printToStandardError } from "../../run/hosts.ts";
import type { RunOptions } from "../../run/options.ts";
import { unpackError } from "../packed-result.ts";
import type { OfRun } from "./thread-messages.ts";

export function serveThreads(
  { files, ledger, questions, reporter }: Assembly,
  { print = printToStandardError }: RunOptions,
): OfRun {
  return {
    print,
    note: async (note) => files.note(note),
    take: ledger.take.bind(ledger),
    enter: ledger.enter.bind(ledger),
    reach: ledger.reach.bind(ledger),
    leave: ledger.leave.bind(ledger),
    countFailure: ledger.countFailure.bind(ledger),
    quiet: ledger.quiet.bind(ledger),
    async ask(question, rows) {
      const answer = await questions.ask({ ...question, rows: restoreVariables(rows)["rows"] as Row[] });
      return answer === "park" ? answer : saveVariables(answer);
    },
    tell(event) {
      if ("packedError" in event) {
        const { packedError, ...rest } = event;
        reporter.events.next({ ...rest, error: unpackError(packedError) });
      } else if (event.type === "warning") {
        const { type: _, ...warning } = event;
        reporter.warn(warning);
      } else reporter.events.next(event);
    },
  };
}
