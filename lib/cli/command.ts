// What a command is. Each lives in commands/ and has a line in commands.ts. Every command's file is loaded
// for `--help`, so it imports the runtime inside `execute`.

export interface Flag {
  /** Without the dashes. */
  readonly name: string;
  /** What help calls its value: `PATH`. A flag without one is a switch. */
  readonly value?: string;
  /** Makes the value optional. The next word is taken for it only if it looks like this. */
  readonly optionalValue?: RegExp;
  readonly choices?: readonly string[];
  readonly repeatable?: boolean;
  readonly help: string;
}

/** A command line that has been checked against its command. */
export interface Arguments {
  readonly operand: string;
  /** The operands after the first. */
  readonly more: readonly string[];
  /** The values of each flag that was given, by its name. A switch has none. */
  readonly flags: ReadonlyMap<string, readonly string[]>;
}

export interface Command {
  readonly name: string;
  /** What help calls its operands: `FILE`, or `JOURNAL [JOB]`. Absent when it takes none. */
  readonly operand?: string;
  readonly help: string;
  readonly flags: readonly Flag[];
  /**
   * Runs in a thread of its own and writes through `terminal`. The signal is Ctrl-C, or an error that nothing
   * caught. After `refuseExit`, a call of `process.exit` is such an error.
   */
  execute(args: Arguments, signal: AbortSignal, refuseExit: () => void): Promise<void>;
}

/** The command line is wrong. */
export class UsageError extends Error {
  override readonly name = "UsageError";
}
