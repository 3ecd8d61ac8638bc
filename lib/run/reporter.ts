import { Subject } from "../../actors/subject.ts";
import { blank } from "../validation/blank.ts";
import type { RunEvent, Warning } from "./events.ts";

const MAX_WARNINGS = 1000;

/** Tells of a run as it goes, and keeps each warning once for its result. */
export class Reporter {
  readonly events = new Subject<RunEvent>();
  readonly warnings = new Map<string, Warning>();

  /** `onWarning` is for lanes whose run is in another thread or process. */
  constructor(readonly onWarning?: (warning: Warning) => void) {}

  readonly warn = (given: Warning): void => {
    const warning = { ...given, message: blank(given.message) };
    const key = JSON.stringify(warning);
    if (this.warnings.has(key) || this.warnings.size === MAX_WARNINGS) return;
    this.warnings.set(key, warning);
    this.events.next({ type: "warning", ...warning });
    this.onWarning?.(warning);
  };
}
