import { setTimeout as sleep } from "node:timers/promises";
import * as v from "valibot";
import type { History } from "../history/history.ts";
import { makeView } from "../history/make-view.ts";
import { type Command, command, query, type View } from "../protocol.ts";
import type { Subject } from "./serve.ts";

interface Run extends Pick<View, "title" | "source"> {
  readonly history: History;
  /** Throws if the command cannot be followed. */
  readonly steer: (command: Command) => Promise<void>;
  /** Brings the history up to date. */
  readonly catchUp?: () => void;
}

/** A waiting page looks for news this often, so that the run never has to tell anybody. */
const waiting = { everyMs: 40, atMostMs: 20_000 };

export function runSubject({ title, source, history, steer, catchUp }: Run): Subject {
  return {
    page: "run",
    command: (given) => steer(v.parse(command, given)),
    async view(given, isWanted): Promise<View | undefined> {
      const asked = v.parse(query, given);
      catchUp?.();
      const until = performance.now() + waiting.atMostMs;
      while (history.revision === asked.after && isWanted() && performance.now() < until) {
        await sleep(waiting.everyMs, undefined, { ref: false });
      }
      return isWanted() ? { title, source, ...makeView(history, asked) } : undefined;
    },
  };
}
