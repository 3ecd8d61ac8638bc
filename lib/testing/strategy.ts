// Every decision of a simulation but the faults. A seed makes them; so can a search.
import { oneOf, seededRandom } from "./random.ts";

export interface Choice {
  /** The same for the same channel, or the same actor's store or operator. */
  readonly name: string;
}

export interface Strategy {
  readonly channelCapacity: number;
  /** The position of the one to go next. */
  choose(choices: readonly Choice[]): number;
  /** Whether this call is to wait its turn, although it could be answered at once. */
  delays(callee: "store" | "operator"): boolean;
  /** For a durable store, which would otherwise go by the clock. */
  commits(): boolean;
  /** From 0 up to 1, for what is added to a retry's delay. */
  readonly jitter: () => number;
}

/** Each seed has a temper of its own. A fair pick would hardly ever leave one message behind for long. */
export function seededStrategy(seed: number): Strategy {
  const random = seededRandom(seed, 0);
  const unfairness = oneOf(random, [0, 4, 12, 30]);
  const restlessness = oneOf(random, [0, 0.02, 0.2]);
  const delays = { store: oneOf(random, [0, 0.2, 0.6, 1]), operator: oneOf(random, [0, 0, 0.2, 1]) };
  const weights = new Map<string, number>();

  function weightOf({ name }: Choice): number {
    let weight = weights.get(name);
    if (weight === undefined) weights.set(name, (weight = 1 << Math.floor(random() * unfairness)));
    return weight;
  }

  return {
    channelCapacity: oneOf(random, [1, 1, 2, 3, 16]),
    choose(choices) {
      if (choices.length === 1) return 0;
      if (random() < restlessness) weights.clear();
      let left = choices.reduce((sum, choice) => sum + weightOf(choice), 0) * random();
      return choices.findIndex((choice) => (left -= weightOf(choice)) < 0);
    },
    delays: (callee) => random() < delays[callee],
    commits: () => random() < 0.3,
    jitter: random,
  };
}
