import type { Subject } from "rxjs";
import type { Awaitable } from "../../actors/awaitable.ts";
import type { RunEvent, Warning } from "./events.ts";
import type { Hosts } from "./hosts.ts";
import type { Tally } from "./tally.ts";

/** What the operators of one run share. */
export interface Services {
  readonly hosts: Hosts;
  readonly tally: Tally;
  readonly events: Subject<RunEvent>;
  readonly directory: string | undefined;
  /** Aborts when the run ends. */
  readonly signal: AbortSignal;
  /** Set by a store that wants to know which files the run reads. */
  noteInput?: (path: string) => Awaitable<void>;
  /** Set where a run that does not complete puts back the files that it replaced. */
  noteOutput?: (path: string) => Awaitable<void>;
  warn(warning: Warning): void;
  /** Takes work that must be through before the run is reported as over. */
  atEnd(cleanUp: () => unknown): void;
  /** Takes work that must be through before the run is reported as paused. */
  atPause(settle: () => Promise<void>): void;
}
