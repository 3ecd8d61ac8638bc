import { timingSafeEqual } from "node:crypto";
import type { IncomingHttpHeaders } from "node:http";

/** Why a request is not served, if it is not. A run's rows are private, and any web page can call localhost. */
export function refusal(
  { host = "", origin }: IncomingHttpHeaders,
  url: URL,
  token: string,
): string | undefined {
  // Any port, since a tunnel changes it.
  if (!/^(127\.0\.0\.1|localhost)(:\d+)?$/i.test(host))
    return "The inspector answers only as 127.0.0.1 or localhost.";
  if (origin !== undefined && origin !== `http://${host}`) return "The inspector answers only its own page.";
  const [given, wanted] = [Buffer.from(url.searchParams.get("token") ?? ""), Buffer.from(token)];
  if (given.length === wanted.length && timingSafeEqual(given, wanted)) return undefined;
  return "The token is missing or wrong. Open the whole URL that was printed; each start has a new one.";
}
