import type { RunOptions, Workflow } from "../index.ts";
import type { Journal } from "../journal/index.ts";
import { start, type TemporalExecution } from "../temporal/index.ts";
import { type Arguments, UsageError } from "./command.ts";
import { store, storeSettings } from "./flags/store.ts";
import { connectionOptions } from "./flags/temporal.ts";

/** Workers have no way to take these. */
const localOnly = ["inspect", "trace", "threads"];

/** `run` with `--temporal`. */
export function startOnTemporal(
  { workflow, options }: { workflow: Workflow; options: RunOptions },
  args: Arguments,
): TemporalExecution {
  const [location] = args.flags.get(store.name) ?? [];
  if (location === undefined)
    throw new UsageError("--temporal needs --store: a folder that the workers share, or an s3:// address");
  const clash = localOnly.find((name) => args.flags.has(name));
  if (clash) throw new UsageError(`--${clash} is for a run on this machine, and does not go with --temporal`);
  const { store: _store, print: _print, journal, ...rest } = options;
  const settings = { ...connectionOptions(args), ...storeSettings(args.flags) };
  return start(workflow, { ...rest, ...settings, store: location, journal: journal as Journal | undefined });
}
