// Where Temporal is and how to talk to it: the options, laid over Temporal's own environment and profile.
import { type ClientConnectConfig, loadClientConnectConfig } from "@temporalio/envconfig";
import { WorkflowError } from "../validation/workflow-error.ts";
import type { TemporalOptions } from "./options.ts";

type Connection = ClientConnectConfig["connectionOptions"];

export interface Server {
  readonly connection: Connection & { readonly address: string };
  readonly namespace: string;
  readonly taskQueue: string;
}

export function findServer(options: TemporalOptions): Server {
  const { connectionOptions: found, namespace } = configured(options.profile);
  const address = options.address ?? found.address;
  if (!address) throw refusal("Temporal's address is missing: give it as host:port, or set TEMPORAL_ADDRESS");
  const apiKey = options.apiKey ?? found.apiKey;
  const tls = layOver(found.tls, options.tls) ?? apiKey !== undefined;
  return {
    connection: { ...found, address, apiKey, tls },
    namespace: options.namespace ?? namespace ?? "default",
    taskQueue: options.taskQueue ?? (process.env["TEMPORAL_TASK_QUEUE"] || "dalsegno"),
  };
}

/** An error of the SDK's, in one line that names the server. */
export function serverError({ connection }: Server, what: string, cause: unknown): Error {
  let innermost = cause;
  while (innermost instanceof Error && innermost.cause instanceof Error) innermost = innermost.cause;
  const reason = innermost instanceof Error ? innermost.message : String(innermost);
  return new Error(`Cannot ${what} Temporal at ${connection.address}: ${withoutStatus(reason)}`, { cause });
}

/** A worker's errors end in a dump of the gRPC status, of which only the message helps. */
export function withoutStatus(text: string): string {
  return text.replace(/Status \{ code: \w+, message: "((?:[^"\\]|\\.)*)".*/s, "$1");
}

function configured(profile: string | undefined): ClientConnectConfig {
  try {
    return loadClientConnectConfig({ profile });
  } catch (error) {
    throw refusal(`Temporal's configuration cannot be used: ${(error as Error).message}`);
  }
}

/** Asking for TLS, or for one part of it, keeps the certificates that the environment names. */
function layOver(found: Connection["tls"], given: TemporalOptions["tls"]): Connection["tls"] {
  if (!given) return given ?? found;
  const parts = Object.entries(given).filter(([, value]) => value !== undefined);
  return { ...(typeof found === "object" ? found : {}), ...Object.fromEntries(parts) };
}

function refusal(message: string): WorkflowError {
  return new WorkflowError([{ message }]);
}
