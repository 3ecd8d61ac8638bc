// A lane on this thread. Its actors last from job to job, unless an iteration parks and takes their place with it.
import type { Assembly } from "../run/assembly.ts";
import { LaneActors } from "./lane-actors.ts";
import type { Job, Lane, LaneResult, LaneSetup } from "./lane.ts";
import { seededOutside, watchGenerators } from "./watch-generators.ts";
import { watchOuter } from "./watch-outer.ts";

interface LocalOptions {
  /** That of the lane which this one is in. */
  readonly prefix?: string;
  /** The global random generators that are seeded outside the body, if this workflow is only a part. */
  readonly seeded?: readonly string[] | undefined;
}

export class LocalLane implements Lane {
  readonly check: Lane["check"];
  readonly #make: () => LaneActors;
  readonly #watching: Promise<unknown> | undefined;
  #actors: LaneActors | undefined;
  #paused = false;
  #closed = false;

  constructor(
    assembly: Assembly,
    setup: LaneSetup,
    { prefix: around = "", seeded = seededOutside(assembly, setup.loop) }: LocalOptions = {},
  ) {
    const { loop, number, outer } = setup;
    const { clock, watcher } = assembly;
    const prefix = `${around}lane:${loop}#${number + 1}/`;
    this.#make = () =>
      new LaneActors(assembly, setup, prefix, (own, inner) => new LocalLane(own, inner, { prefix }));
    if (!outer && seeded.length === 0) return;
    const watching = (this.#watching = Promise.all([
      outer && watchOuter(loop, outer),
      seeded.length > 0 ? watchGenerators(assembly, loop, seeded) : undefined,
    ]));
    watcher.awaited?.(watching);
    this.check = async () => {
      const started = clock.now();
      const checking = watching.then((checks) => Promise.all(checks.map(async (check) => check?.())));
      watcher.awaited?.(checking);
      await checking;
      return clock.now() - started;
    };
  }

  async run(job: Job): Promise<LaneResult> {
    if (this.#watching) await this.#watching;
    if (this.#actors && (job.from || this.#actors.isOver)) {
      await this.#actors.close();
      this.#actors = undefined;
    }
    if (this.#closed) throw new Error("the lane was closed");
    this.#actors ??= this.#make();
    const result = this.#actors.run(job);
    if (this.#paused) void this.#actors.pause();
    return result;
  }

  async pause(): Promise<void> {
    this.#paused = true;
    await this.#actors?.pause();
  }

  resume(): void {
    this.#paused = false;
    this.#actors?.resume();
  }

  async close(): Promise<void> {
    this.#closed = true;
    await this.#actors?.close();
  }
}
