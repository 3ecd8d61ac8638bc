import type { IcebergOptions, Resumption } from "../../iceberg/index.ts";
import { millisecondsIn } from "../../validation/duration.ts";
import { type Arguments, UsageError } from "../command.ts";
import { printable } from "../format/printable.ts";
import { terminal } from "../terminal.ts";
import type { OptionFlag } from "./option-flag.ts";

export const store: OptionFlag = {
  name: "store",
  value: "DIR",
  help: "Keep the run in this folder or on s3://, and resume it from there",
  async apply(options, [location = ""], { flags }) {
    const settings = storeSettings(flags);
    const { icebergStore } = await import("../../iceberg/index.ts");
    return { ...options, store: icebergStore(location, settings) };
  },
};

export function storeSettings(flags: Arguments["flags"]): IcebergOptions {
  if (flags.has(fresh.name) && flags.has(resume.name)) {
    throw new UsageError("--fresh starts over and --resume goes on; give one of them");
  }
  const [time] = flags.get(commitEvery.name) ?? [];
  return {
    commitEvery: time === undefined ? undefined : intervalOf(time),
    fresh: flags.has(fresh.name),
    resume: flags.has(resume.name),
    // Results are printed a batch at a time.
    outputBytes: 0,
    onResume(resumption) {
      // That a store has finished already is among the run's warnings.
      if (!resumption.finished) terminal.err(`dalsegno: ${printable(describe(resumption))}\n`);
    },
  };
}

export const commitEvery = ofStore({
  name: "commit-every",
  value: "TIME",
  help: "Commit this often: 1s by default, 0 for every iteration",
});
export const fresh = ofStore({ name: "fresh", help: "Start over, and remove what the store has written" });
export const resume = ofStore({
  name: "resume",
  help: "Go on from the store although code or limits were edited",
});

export const runVersion: OptionFlag = {
  name: "run-version",
  value: "TEXT",
  help: "Compare this with the store's, in place of the workflow's source",
  apply: (options, [version]) => ({ ...options, version }),
};

function ofStore(flag: Omit<OptionFlag, "apply">): OptionFlag {
  return {
    ...flag,
    apply(options, _, { flags }) {
      if (!flags.has(store.name)) throw new UsageError(`--${flag.name} needs --store DIR`);
      return options;
    },
  };
}

function intervalOf(time: string): number {
  const interval = /^0+(\.0+)?$/.test(time) ? 0 : millisecondsIn(time);
  if (!Number.isNaN(interval)) return interval;
  throw new UsageError(`--commit-every takes 0, or a time such as 250ms, 5s or 2m, not "${time}"`);
}

function describe({ iterations }: Resumption): string {
  const places = iterations.map(({ loop, iteration }) => `iteration ${iteration} of ${JSON.stringify(loop)}`);
  return `resuming ${places.length > 0 ? `at ${places.join(", ")}` : "from the last commit"}`;
}
