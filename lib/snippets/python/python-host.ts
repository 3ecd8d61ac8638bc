import type { HostOptions, SnippetHost } from "../host.ts";
import { Connection } from "./connection.ts";
import { InterpreterHost } from "./interpreter-host.ts";
import { launcherFor } from "./node/launcher.ts";
import type { PythonOptions } from "./options.ts";
import { pool } from "./pool.ts";
import { Session } from "./session.ts";

/**
 * Python for one run. It does not wait for the interpreter, so that a run can be cancelled while one starts:
 * if none can be started, the first call says why.
 */
export async function createPythonHost(
  options: HostOptions & {
    readonly python?: PythonOptions | undefined;
    readonly directory?: string | undefined;
    /** Then no later run gets its interpreter, if a library there may have kept one. */
    readonly hasSecrets?: () => boolean;
  },
): Promise<SnippetHost> {
  const { python = {}, directory = null, print, hasSecrets } = options;
  const connection = new Connection(pool, launcherFor(python), print);
  return new InterpreterHost(
    new Session(connection, ["enter", directory, python.pickle ?? false]),
    hasSecrets,
  );
}
