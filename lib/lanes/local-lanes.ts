// An entry's lanes on this thread. A lane's actors last from one iteration to the next, unless one parks or fails.
import type { Assembly } from "../run/assembly.ts";
import { LaneActors } from "./lane-actors.ts";
import type { LaneInput, LaneResult, Lanes, LanesSetup } from "./lane.ts";
import { watchShared } from "./watch-shared.ts";

/** `prefix` is that of the lane which these are in. */
export async function openLocalLanes(assembly: Assembly, setup: LanesSetup, prefix = ""): Promise<Lanes> {
  const { clock, watcher } = assembly;
  const watched = <T>(work: Promise<T>): Promise<T> => (watcher.awaited?.(work), work);
  const check = await watched(watchShared(assembly, setup));
  async function timedCheck(): Promise<number> {
    const started = clock.now();
    await watched(check!());
    return clock.now() - started;
  }
  const make = (number: number): LaneActors => {
    const own = `${prefix}lane:${setup.loop}#${number + 1}/`;
    return new LaneActors(assembly, setup, own, (inLane, inner) => openLocalLanes(inLane, inner, own));
  };
  return new LocalLanes(make, check && timedCheck);
}

class LocalLanes implements Lanes {
  readonly #make: (number: number) => LaneActors;
  readonly #lanes: LaneActors[] = [];
  /** Their numbers. */
  readonly #free: number[] = [];
  #paused = false;
  /** The last iteration that has not been cancelled. */
  #last = Infinity;

  constructor(
    make: (number: number) => LaneActors,
    readonly check: Lanes["check"],
  ) {
    this.#make = make;
  }

  async run(input: LaneInput): Promise<LaneResult> {
    const number = this.#free.pop() ?? this.#lanes.length;
    let lane = this.#lanes[number];
    if (lane && (input.from || lane.isOver)) {
      await lane.close();
      lane = undefined;
    }
    if (input.iteration > this.#last) throw new Error("the lane was closed");
    lane ??= this.#lanes[number] = this.#make(number);
    const running = lane.run(input);
    if (this.#paused) void lane.pause();
    const result = await running;
    this.#free.push(number);
    return result;
  }

  async pause(): Promise<void> {
    const pauseAll = (): Promise<unknown> => Promise.all(this.#lanes.map((lane) => lane.pause()));
    this.#paused = true;
    await pauseAll();
    // Those that were closing have been replaced by now.
    if (this.#paused) await pauseAll();
  }

  resume(): void {
    this.#paused = false;
    for (const lane of this.#lanes) lane.resume();
  }

  cancelAfter(iteration: number): void {
    this.#last = iteration;
    for (const lane of this.#lanes) if ((lane.iteration ?? -1) > iteration) void lane.close();
  }

  async close(): Promise<void> {
    this.#last = -1;
    await Promise.all(this.#lanes.map((lane) => lane.close()));
  }
}
