import type { JournalCommand, JournalQuery } from "../journal/protocol.ts";
import type { Command, Query } from "../protocol.ts";

/** A URL on the inspector's server. The page's own query string is the token. */
export function urlOf(name: string): string {
  return name + location.search;
}

export async function post(
  name: "view" | "command",
  body: Query | Command | JournalQuery | JournalCommand,
  signal?: AbortSignal,
): Promise<Response> {
  const response = await fetch(urlOf(name), { method: "POST", body: JSON.stringify(body), signal });
  if (!response.ok) throw new Error(await response.text());
  return response;
}
