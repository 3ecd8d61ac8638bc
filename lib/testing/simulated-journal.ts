import type { Awaitable } from "../../actors/awaitable.ts";
import type { JobKeeper, OpenJob } from "../steps/journal.ts";
import { InjectedError } from "./faults.ts";
import type { World } from "./world.ts";

/** A journal that hears nothing more of a run that has crashed, but that the run is gone. */
export function simulatedJournal(world: World, journal: JobKeeper): JobKeeper {
  function whileAlive<Given extends unknown[], T>(
    method: (...given: Given) => Awaitable<T>,
  ): (...given: Given) => Awaitable<T> {
    return (...given) => {
      if (world.hasCrashed) throw crash();
      return world.agenda.tame("", method(...given), false);
    };
  }
  return {
    async begin(beginning): Promise<OpenJob> {
      const job = await journal.begin(beginning);
      return {
        get run() {
          return job.run;
        },
        spent: job.spent,
        continue: job.continue.bind(job),
        find: job.find.bind(job),
        watch: job.watch.bind(job),
        meetStep: whileAlive(job.meetStep.bind(job)),
        take: whileAlive(job.take.bind(job)),
        keep: whileAlive(job.keep.bind(job)),
        spend: whileAlive(job.spend.bind(job)),
        ask: whileAlive(job.ask.bind(job)),
        settle: whileAlive(job.settle.bind(job)),
        end: (ending) => job.end(world.hasCrashed ? { status: "interrupted" } : ending),
      };
    },
  };
}

export function crash(): InjectedError {
  return new InjectedError("the simulation made the process crash");
}
