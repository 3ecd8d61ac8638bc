import type { RunOptions } from "../../index.ts";
import type { OptionFlag } from "./option-flag.ts";

export const mode: OptionFlag = {
  name: "mode",
  value: "MODE",
  choices: ["pipelined", "materialized"],
  help: "pipelined or materialized (the default with loops)",
  apply: (options, [value]) => ({ ...options, mode: value as RunOptions["mode"] }),
};
