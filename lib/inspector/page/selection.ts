/** What the side panel is about. A port is the output of the operator with that id. */
export interface Selection {
  readonly kind: "controller" | "region" | "operator" | "port" | "loop" | "time" | "breakpoints";
  readonly id: string;
  /** Which of its actors, if it has several. */
  readonly actor?: string;
}

export type Select = (selection: Selection | undefined) => void;
