import type { Awaitable } from "../../../actors/awaitable.ts";
import type { RunOptions } from "../../index.ts";
import type { Arguments, Flag } from "../command.ts";

/** A flag that stands for one of the library's options. Each has a line in option-flags.ts. */
export interface OptionFlag extends Flag {
  /** Gives the options with this flag's added. Only called when the flag is given. */
  apply(options: RunOptions, values: readonly string[], args: Arguments): Awaitable<RunOptions>;
}
