import { UsageError } from "../command.ts";
import type { OptionFlag } from "./option-flag.ts";

export const threads: OptionFlag = {
  name: "threads",
  value: "N",
  help: "Run the iterations of concurrent loops on this many threads",
  apply(options, [value = ""]) {
    if (!/^[1-9]\d*$/.test(value))
      throw new UsageError(`--threads needs a whole number, 1 or more, not "${value}"`);
    return { ...options, threads: Number(value) };
  },
};
