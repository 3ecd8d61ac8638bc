// What a host and its interpreter say to each other. dalsegno/session.py is the other end.
import type { Awaitable } from "../../../actors/awaitable.ts";
import type { ForeignCall } from "../caller.ts";

/** JSON, and the large columns that it refers to by index. */
export interface Message {
  readonly text: string;
  readonly buffers: readonly Uint8Array[];
}

/** One Python, in a thread or a process of its own. It answers one message at a time. */
export interface Interpreter {
  /** Whether it reads and writes Arrow IPC. */
  readonly arrow: boolean;
  readonly ready: Promise<void>;
  readonly alive: boolean;
  /** Takes what it prints. */
  print: (text: string) => void;
  /** Holds the process open until it is answered. */
  call(request: Message): Awaitable<Message>;
  /** Says whether it holds the process open. */
  hold(open: boolean): void;
  /** Has the call that is at work answered soon. If it is not, the interpreter is ended. */
  interrupt(): void;
  stop(): Promise<void>;
}

/** A value that JSON holds exactly, or a tag and its parts. */
export type WireValue = null | boolean | number | string | readonly [tag: string, ...parts: unknown[]];
export type WireVariables = readonly (readonly [name: string, value: WireValue])[];
/** Each layer is a namespace's id, or variables. */
export type WireScope = readonly (number | WireVariables)[];

/** `d`, `i` and `q` are bare 64-bit floats, 32-bit and 64-bit integers; `ipc` is a stream of one column. */
export type BufferFormat = "d" | "i" | "q" | "ipc";

export type ReturnedCells =
  /** They are `plain` when none has a tag. */
  | { readonly cells: readonly WireValue[]; readonly plain?: boolean }
  | { readonly buffer: number; readonly format: BufferFormat };

export type WireCells =
  | ReturnedCells
  | { readonly buffer: number; readonly format: "text"; readonly offsets: number }
  | { readonly json: readonly (string | null)[] }
  | { readonly unreadable: string };

export type WireColumn<Cells = WireCells> = Cells & {
  readonly name: string;
  readonly type?: string | null;
  /** Whether its cells are lists or dicts, of which every reader gets a copy. */
  readonly nested?: boolean;
};

export interface WireTable<Cells = WireCells> {
  readonly length: number;
  readonly columns: readonly WireColumn<Cells>[];
}

/** Rows of a table that the host sent come back as positions, and so exactly as they were. */
export type WireRows =
  | WireTable<ReturnedCells>
  | { readonly known: number; readonly start: number; readonly end: number }
  | { readonly known: number; readonly positions: readonly number[] };

export type WireSnippet = [
  id: number,
  name: string,
  kind: string,
  ofLoop: boolean,
  source: string,
  operator: string,
  module: string | null,
  copied: readonly string[],
];

/** A request is a list of these. Its answer is the first failure, or else the last command's value. */
export type Command =
  | ["enter", folder: string | null, mayPickle: boolean]
  | ["set_up", snippet: number, parameters: WireScope]
  | ["compile", snippets: WireSnippet[]]
  | ["keep", table: number, content: WireTable]
  | ["drop", table: number]
  | ["create", namespace: number, table: number, outer: WireScope, freshTable: boolean]
  | ["assign" | "edit", namespace: number, variables: WireVariables]
  | ["initialize", namespace: number, snippet: number, storable: boolean]
  | ["output" | "holds", namespace: number, snippet: number]
  | [
      "advance",
      namespace: number,
      update: number | null,
      condition: number | null,
      result: NamedTable | null,
      storable: boolean,
      ahead: Ahead | null,
    ]
  | ["read", namespace: number, names: readonly string[] | null]
  | ["digests" | "release", namespace: number]
  | ["save", namespace: number, limit: number]
  | ["restore", namespace: number, saved: string]
  | ["save_all", limit: number]
  | ["save_generators" | "modules"]
  | ["digest_generators", names: readonly string[], snippets: number[]]
  | ["restore_generators", saved: string, seedings?: readonly unknown[]]
  | ["each_row", kind: RowWork, snippets: number[], batch: WireTable, scope: WireScope]
  | ["script", snippet: number, tables: NamedTable[], scope: WireScope]
  | [
      "call",
      module: string,
      name: string,
      snippet: number,
      scope: WireScope | null,
      tables: number[],
      rest: readonly unknown[],
    ]
  | ["leave"]
  | ["reset", hadSecrets: boolean]
  | StepWord;

/** An answer in the middle of a command. `row` is the position in a filter's or a map's batch. */
export type StepCall = Omit<ForeignCall, "attempt"> & { readonly row: number | null };

/** What Python then waits for. It answers `attempt` with that attempt's value or error, and waits again. */
export type StepWord =
  | ["attempt", key: string, attempt: number, lastError: WireError | null]
  | ["returned", saved: string]
  | ["rejected", error: WireError, number: number]
  | ["interrupted"];

/** One that was `raised` is the step's own exception, which Python still has. */
export type WireError = [kind: "raised" | "timeout" | "fatal" | "other", message: string];

export type RowWork = "filter" | "map";

/** The `output` to evaluate if the loop goes on, and what to do then for each of its rows. */
export type Ahead = [output: number, step: [kind: RowWork, snippets: number[], scope: WireScope] | null];

/** A variable that a `udf` set: its value for JavaScript, and as `save` keeps it. */
export type WireChange = readonly [name: string, value: WireValue, saved: string];

export interface Called {
  readonly rows: WireRows | null;
  readonly changes: readonly WireChange[];
}

export type NamedTable = [name: string, table: number];

export interface Failure {
  readonly message: string;
  readonly snippet?: number;
  readonly line?: number | null;
  readonly row?: number;
  readonly retryable?: boolean;
  readonly status?: number;
  /** Milliseconds, or the header's text. */
  readonly retryAfter?: number | string;
  /** The number of the step's error that Python let through. */
  readonly rejection?: number | null;
  readonly fatal?: boolean;
}

export interface Answer {
  readonly value?: unknown;
  readonly error?: Failure;
  readonly step?: StepCall;
  readonly news?: News;
}

/** What Python tells beside an answer, when it has changed. */
export interface News {
  /** Whether snippets may call steps. */
  readonly steps?: boolean;
  /** The global random generators that have been seeded, by their modules, each with the operator that did it. */
  readonly seeders?: Readonly<Record<string, string>>;
}

/** What a snippet can read. Null where that cannot be told from its text. */
export interface Reads {
  readonly names: readonly string[] | null;
  readonly columns: readonly string[] | null;
  /** The columns whose cells it gives unchanged, if it does nothing else. */
  readonly copies?: readonly string[] | null;
  /** Whether it is quick and changes nothing, as long as its names hold plain values. */
  readonly pure?: boolean;
}

/** How to start interpreters for some options. Those with the same key can stand in for one another. */
export interface Launcher {
  readonly key: string;
  readonly start: () => Interpreter;
}
