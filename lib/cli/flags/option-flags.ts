import { mode } from "./mode.ts";
import type { OptionFlag } from "./option-flag.ts";
import { pyodidePackage, python, wheels } from "./python.ts";
import { commitEvery, fresh, resume, store } from "./store.ts";
import { threads } from "./threads.ts";

/** All of them, in the order that help lists them. */
export const optionFlags: readonly OptionFlag[] = [
  mode,
  python,
  pyodidePackage,
  wheels,
  threads,
  store,
  commitEvery,
  fresh,
  resume,
];
