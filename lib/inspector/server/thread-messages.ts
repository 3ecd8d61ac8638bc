// What passes between a live run's thread and its server's.
import type { Command } from "../protocol.ts";

export interface LiveSettings {
  readonly title: string;
  readonly port: number;
  /** For the history, in bytes. */
  readonly budget: number;
}

export interface ServerData extends LiveSettings {
  /** Shared: how many characters of records have been sent and not yet read. */
  readonly unread: Int32Array;
}

/** Records as lines, or how a command went. */
export type ToServer = string | { readonly id: number; readonly refusal: string | undefined };

export type FromServer = { readonly url: string } | { readonly id: number; readonly command: Command };
