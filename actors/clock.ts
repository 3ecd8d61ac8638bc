/** Time and chance, as delays, timeouts and rates see them. The simulator brings its own. */
export interface Clock {
  /** In milliseconds, from any origin. */
  now(): number;
  /** Gives a function that calls it off. */
  after(milliseconds: number, callback: () => void, isTimeout?: boolean): () => void;
  /** From 0 up to 1. */
  random(): number;
}

/** `setTimeout` takes anything longer as no time at all. */
const LONGEST_TIMER = 2 ** 31 - 1;

export const realClock: Clock = {
  now: () => performance.now(),
  after(milliseconds, callback) {
    const due = performance.now() + milliseconds;
    const arm = (left: number): ReturnType<typeof setTimeout> =>
      setTimeout(check, Math.min(left, LONGEST_TIMER));
    let timer = arm(milliseconds);
    // Node's timers can be a millisecond early.
    function check(): void {
      const left = due - performance.now();
      if (left > 0) timer = arm(left);
      else callback();
    }
    return () => clearTimeout(timer);
  },
  random: Math.random,
};
