// Runs a loop's `update` a few times, plainly and resumed from each iteration, as a store would.
import * as assert from "uvu/assert";
import type { Language, Namespace, Snippet, SnippetHost } from "../../lib/snippets/host.ts";
import { tableOf } from "../../lib/tables/table-of.ts";
import { toBatches } from "../../lib/tables/to-batches.ts";

export interface Habit {
  /** The initialization of a loop around it. */
  readonly outer?: unknown;
  readonly given?: () => Record<string, unknown>;
  readonly initialization: unknown;
  /** Sets `seen`. */
  readonly update: unknown;
  readonly expected: readonly unknown[];
}

const TABLE = tableOf(toBatches([0, 1, 2, 3, 4].map((n) => ({ n, x: n + 0.5 }))));
let loops = 0;

export async function resumedAt(host: SnippetHost, language: Language, habit: Habit, resumes: number[]) {
  const operator = `loop ${++loops}`;
  const [around, initialization, update] = Object.entries({
    outer: habit.outer ?? "",
    initialization: habit.initialization,
    update: habit.update,
  }).map(
    ([name, source]) => ({ operator, name, language, kind: "statements", ofLoop: true, source }) as Snippet,
  );
  assert.equal(await host.compile([around!, initialization!, update!]), []);

  async function enter(saved?: string[]): Promise<Namespace[]> {
    const outer = host.createNamespace(TABLE, []);
    await outer.initialize(around!);
    if (saved) await outer.restore(saved[0]!);
    const inner = host.createNamespace(TABLE, [{ values: habit.given?.() ?? {} }, { namespace: outer }]);
    await inner.initialize(initialization!);
    if (saved) await inner.restore(saved[1]!);
    return [outer, inner];
  }

  let nest = await enter();
  const seen = [];
  for (const iteration of habit.expected.keys()) {
    if (resumes.includes(iteration))
      nest = await enter(await Promise.all(nest.map(async (each) => each.save())));
    await nest[1]!.advance({ update, condition: undefined, result: undefined, mustBeStorable: true });
    seen.push((await nest[1]!.read(["seen"])).seen);
  }
  return seen;
}

export async function assertResumes(host: SnippetHost, language: Language, habit: Habit): Promise<void> {
  const every = [...habit.expected.keys()];
  for (const resumes of [[], [2], every])
    assert.equal(
      await resumedAt(host, language, habit, resumes),
      habit.expected,
      `resumed at [${resumes.join()}]`,
    );
}
