// The flags that say where Temporal is. They have the names that Temporal's own command gives them.
import { readFileSync } from "node:fs";
import type { TemporalOptions } from "../../temporal/index.ts";
import { type Arguments, type Flag, UsageError } from "../command.ts";

export const temporal: Flag = {
  name: "temporal",
  value: "[ADDRESS]",
  optionalValue: /^[^-].*:\d+$/,
  help: "Use the Temporal server at this host:port, or at TEMPORAL_ADDRESS",
};

export const connectionFlags: readonly Flag[] = [
  { name: "namespace", value: "NAME", help: "Temporal's namespace" },
  { name: "task-queue", value: "NAME", help: "Temporal's task queue: dalsegno by default" },
  { name: "profile", value: "NAME", help: "The profile in Temporal's configuration file" },
  { name: "api-key", value: "KEY", help: "Temporal's API key; TEMPORAL_API_KEY keeps it out of ps" },
  { name: "tls", help: "Connect to Temporal with TLS" },
  { name: "tls-ca-path", value: "FILE", help: "The certificate of the server's authority" },
  { name: "tls-cert-path", value: "FILE", help: "The client's certificate" },
  { name: "tls-key-path", value: "FILE", help: "The client's private key" },
  { name: "tls-server-name", value: "NAME", help: "The name to expect in the server's certificate" },
];

export function connectionOptions({ flags }: Arguments): TemporalOptions {
  const valueOf = (name: string): string | undefined => flags.get(name)?.[0];

  function contentOf(name: string): Uint8Array | undefined {
    const path = valueOf(name);
    try {
      return path === undefined ? undefined : readFileSync(path);
    } catch (error) {
      throw new UsageError(`--${name}: ${(error as Error).message}`);
    }
  }

  if (flags.has("tls-cert-path") !== flags.has("tls-key-path"))
    throw new UsageError("--tls-cert-path and --tls-key-path go together");
  const [crt, key] = [contentOf("tls-cert-path"), contentOf("tls-key-path")];
  const tls = {
    serverNameOverride: valueOf("tls-server-name"),
    serverRootCACertificate: contentOf("tls-ca-path"),
    clientCertPair: crt && key && { crt, key },
  };
  return {
    address: valueOf(temporal.name),
    namespace: valueOf("namespace"),
    taskQueue: valueOf("task-queue"),
    profile: valueOf("profile"),
    apiKey: valueOf("api-key"),
    tls: [...flags.keys()].some((name) => name.startsWith("tls")) ? tls : undefined,
  };
}
