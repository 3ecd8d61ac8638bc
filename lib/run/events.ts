/** What `events$` tells. It completes after the last of these, and never errors. */
export type RunEvent =
  | { readonly type: "started" }
  | { readonly type: "operatorStarted"; readonly operator: string }
  | { readonly type: "iterationStarted"; readonly loop: string; readonly iteration: number }
  | {
      readonly type: "iterationEnded";
      readonly loop: string;
      readonly iteration: number;
      readonly again: boolean;
    }
  | ({ readonly type: "warning" } & Warning)
  | { readonly type: "paused" | "resumed" | "completed" | "cancelled" }
  | { readonly type: "failed"; readonly error: Error };

export interface Warning {
  /** Absent when it is about the whole run. */
  readonly operator?: string;
  readonly message: string;
}
