// The lanes' end of the channel: the parts of a run that is elsewhere, as an assembly takes them.
import type { Subscription } from "rxjs";
import { restoreVariables, saveForShow } from "../../snippets/javascript/saved-variables.ts";
import type { Channel } from "../../run/assembly.ts";
import { Reporter } from "../../run/reporter.ts";
import { Breakpoints } from "../../run/steering/breakpoints.ts";
import { Streams } from "../../run/streams.ts";
import { packStreamed } from "../packed-result.ts";
import type { Calls } from "./calls.ts";
import type { OfLanes, OfRun } from "./channel.ts";
import { tellEvent } from "./events.ts";

export class RunElsewhere implements OfLanes {
  readonly breakpoints: Breakpoints;
  readonly #calls: Calls<OfRun>;
  readonly #reporter = new Reporter((warning) => tellEvent(this.#calls, { type: "warning", ...warning }));
  readonly #streams = new Streams();
  readonly #wakes = new Map<number, () => void>();
  #watches = 0;
  #telling: Subscription | undefined;

  constructor(calls: Calls<OfRun>) {
    this.#calls = calls;
    this.breakpoints = new Breakpoints((reason) => calls.call("breakFor", reason));
  }

  channel(directory: string | undefined): Channel {
    const calls = this.#calls;
    return {
      reporter: this.#reporter,
      streams: this.#streams,
      breakpoints: this.breakpoints,
      files: { directory, note: (note) => calls.call("note", note) },
      ledger: {
        take: (step, call) => calls.call("take", step, call),
        enter: (shares, isCall) => calls.call("enter", shares, isCall),
        reach: (turn) => calls.call("reach", turn),
        begin: (turn) => calls.send("begin", turn),
        leave: (turn, leaving) => calls.call("leave", turn, leaving),
        countFailure: (step) => calls.call("countFailure", step),
        halt: () => calls.call("halt"),
      },
      questions: {
        async ask(asking) {
          const answer = await calls.call("ask", saveForShow({ asking }));
          return answer === "park" ? answer : restoreVariables(answer);
        },
        watch: async (askings, wake) => {
          const number = this.#watches++;
          this.#wakes.set(number, wake);
          const stays = await calls.call("watch", saveForShow({ askings }), number);
          if (!stays) this.#wakes.delete(number);
          return stays;
        },
      },
    };
  }

  wake(number: number): void {
    this.#wakes.get(number)?.();
    this.#wakes.delete(number);
  }

  /** Each event costs a message, so they are told only while somebody listens to the run. */
  observe(isObserved: boolean): void {
    if (isObserved) {
      this.#telling ??= this.#reporter.events.subscribe(
        (event) => event.type !== "warning" && tellEvent(this.#calls, event),
      );
    } else {
      this.#telling?.unsubscribe();
      this.#telling = undefined;
    }
  }

  /** Those Loop Ends have readers. */
  relay(loopEnds: readonly string[]): void {
    this.#streams.relay(loopEnds, (streamed) => this.#calls.send("stream", packStreamed(streamed)));
  }
}
