// A race in which each contender has a process of its own. In a shared one, a peer's async hooks and garbage slow the
// others, and V8 optimises shared code for whoever came first.
import { fork } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { type Contender, type Entrant, type Rules, takeTurns } from "./race.ts";
import type { Figure } from "./row.ts";

/** Each is made in its own process, and so imports its peer only there. `Given` is plain data. */
export type Contenders<Given, Key extends string = string> = Readonly<
  Record<Key, (given: Given) => Contender | Promise<Contender>>
>;

/** How long each works before it is timed: a quick contender needs many runs for V8 to optimise it. */
export type ApartRules = Rules & { readonly warmUpMs: number };

/** `module` is the URL of the one that exports these `contenders`, under that name. */
export async function raceApart<Given, Key extends string>(
  module: string,
  contenders: Contenders<Given, Key>,
  given: Given,
  { warmUpMs, ...rules }: ApartRules,
): Promise<Record<Key, Figure>> {
  const entrants: [string, Entrant][] = [];
  const stops: (() => Promise<unknown>)[] = [];
  try {
    for (const key of Object.keys(contenders)) {
      const { reply, ask, stop } = start(module, key, given, warmUpMs);
      stops.push(stop);
      entrants.push([key, { ...(await reply<Omit<Entrant, "time">>()), time: ask }]);
    }
    return await takeTurns(Object.fromEntries(entrants) as Record<Key, Entrant>, { warmUps: 0, ...rules });
  } finally {
    await Promise.all(stops.map((stop) => stop()));
  }
}

function start(module: string, key: string, given: unknown, warmUpMs: number) {
  const child = fork(
    join(import.meta.dirname, "contend.ts"),
    [JSON.stringify({ module, key, given, warmUpMs })],
    { execArgv: ["--import", import.meta.resolve("tsx")], serialization: "advanced" },
  );
  const exited = once(child, "exit");
  async function reply<T>(): Promise<T> {
    const message = await Promise.race([once(child, "message"), exited.then(() => undefined)]);
    const [said = new Error(`The process of the contender "${key}" has ended`)] = message ?? [];
    if (said instanceof Error) throw said;
    return said as T;
  }
  return {
    reply,
    ask: () => (child.send("run", () => {}), reply<number>()),
    stop: () => (child.connected && child.disconnect(), exited),
  };
}
