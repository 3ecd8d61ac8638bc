import type { IcebergOptions } from "../iceberg/options.ts";
import type { Execution } from "../execution/execution.ts";
import type { Journal } from "../journal/index.ts";
import type { RunOptions } from "../run/options.ts";

/** What is left out comes from Temporal's environment variables, and then from its configuration file. */
export interface TemporalOptions {
  /** The server, as `host:port`. */
  readonly address?: string | undefined;
  /** By default, `default`. */
  readonly namespace?: string | undefined;
  /** By default, `dalsegno`. */
  readonly taskQueue?: string | undefined;
  /** On by default when there is an API key. */
  readonly tls?: boolean | TlsOptions | undefined;
  readonly apiKey?: string | undefined;
  /** Which profile of the configuration file to use. */
  readonly profile?: string | undefined;
  /** For a store on `s3://`. It never leaves this process, so the client and each worker need their own. */
  readonly s3?: IcebergOptions["s3"];
  /** In Postgres. It never leaves this process either. */
  readonly journal?: Journal | undefined;
  /** Compared in place of a module's source, where both the client and the worker have one. */
  readonly version?: string | undefined;
}

/** As in Temporal's SDK. Certificates and keys are PEM. */
export interface TlsOptions {
  readonly serverNameOverride?: string | undefined;
  readonly serverRootCACertificate?: Uint8Array | undefined;
  readonly clientCertPair?: { readonly crt: Uint8Array; readonly key: Uint8Array } | undefined;
}

export interface TemporalRunOptions
  extends
    TemporalOptions,
    Pick<RunOptions, "mode" | "signal" | "python" | "directory" | "parameters" | "inputs">,
    Pick<RunOptions, "module" | "operators" | "job" | "budget" | "answers">,
    Pick<IcebergOptions, "commitEvery" | "fresh" | "resume" | "outputBytes" | "onResume"> {
  /** A folder that the client and every worker see at the same path, or an `s3://` address. */
  readonly store: string | URL;
}

export interface WorkerOptions extends TemporalOptions, Pick<RunOptions, "print"> {
  /** How many activities run at once, each on a thread of its own. By default, one for each core. */
  readonly slots?: number | undefined;
  /** The URLs of the modules whose functions and custom operators it runs. */
  readonly modules?: readonly (URL | string)[] | undefined;
  /** Is given each piece of work as it starts here. `traceRun` makes spans of it. */
  readonly onActivity?: ((activity: Pick<Execution, "events$">) => unknown) | undefined;
}
