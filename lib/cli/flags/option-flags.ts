import { budget, job, journal } from "./journal.ts";
import { mode } from "./mode.ts";
import type { OptionFlag } from "./option-flag.ts";
import { pickle, pyodidePackage, python, wheels } from "./python.ts";
import { commitEvery, fresh, resume, runVersion, store } from "./store.ts";
import { threads } from "./threads.ts";

/** All of them, in the order that help lists them. */
export const optionFlags: readonly OptionFlag[] = [
  mode,
  python,
  pyodidePackage,
  wheels,
  pickle,
  threads,
  store,
  commitEvery,
  fresh,
  resume,
  runVersion,
  journal,
  job,
  budget,
];
