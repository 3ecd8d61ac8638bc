// What another interpreter needs to take a run over, when a snippet crashes its own or cannot be interrupted.
// It goes on as after a resume: `setup` and each `initialization` run again, and the variables are laid over them.
import { type Awaitable, isPending } from "../../../actors/awaitable.ts";
import { limits } from "../../validation/limits.ts";
import type { Attempt } from "../host.ts";
import type { Writer } from "./connection.ts";

/** Beyond this much each time, putting variables aside may take only a share of the run's time. */
const FREE_MS = 1;
const SHARE = 0.1;
const FIRST_ALLOWANCE_MS = 1000;

/** Within the turn of the call that is at stake. */
export type Ask = <T>(write: Writer, read: (value: never) => T, attempt?: Attempt) => Awaitable<T>;

/** A namespace that can be made again, as it was before its first iteration. */
export interface Remakable {
  remake(ask: Ask): Promise<void>;
}

interface Saved {
  readonly namespaces: readonly (readonly [id: number, saved: string])[];
  readonly generators: string;
  /** How the generators stood before each snippet first seeded them. */
  readonly seedings: readonly unknown[];
}

/** The run's state before a call, or why there is none. */
export type Aside = Saved | { readonly missing: string };

export class Standby {
  /** Those that Python holds. */
  readonly namespaces = new Map<number, Remakable>();
  setUp: Writer | undefined;
  readonly #began = performance.now();
  #spent = 0;

  putAside(ask: Ask): Awaitable<Aside> {
    const began = performance.now();
    if (this.#spent > FIRST_ALLOWANCE_MS + SHARE * (began - this.#began))
      return { missing: "the variables are too large to put aside before calls as quick as these" };
    const count = (aside: Aside, took: number): Aside => (
      (this.#spent += Math.max(0, took - FREE_MS)),
      aside
    );
    const refuse = (error: unknown): Aside =>
      count({ missing: (error as Error).message }, performance.now() - began);
    try {
      const aside = ask(
        () => ["save_all", limits.savedVariablesBytes],
        (saved: Saved & { took: number }) => count(saved, saved.took),
      );
      return isPending(aside) ? aside.then(undefined, refuse) : aside;
    } catch (error) {
      return refuse(error);
    }
  }

  async takeOver({ namespaces, generators, seedings }: Saved, ask: Ask): Promise<void> {
    const send = (write: Writer): Awaitable<void> => ask(write, () => {});
    if (this.setUp) await send(this.setUp);
    for (const [id, saved] of namespaces) {
      await this.namespaces.get(id)!.remake(ask);
      await send(() => ["restore", id, saved]);
    }
    // An inner loop's `initialization` may have changed an outer loop's variables once more.
    if (namespaces.length > 1) for (const [id, saved] of namespaces) await send(() => ["restore", id, saved]);
    await send(() => ["restore_generators", generators, seedings]);
  }
}
