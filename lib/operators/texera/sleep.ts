import * as v from "valibot";
import { sliceBatch } from "../../tables/slice-batch.ts";
import { defineOperator } from "../define-operator.ts";

/** The longest that a timer waits. */
const MOST_SECONDS = Math.floor(2 ** 31 / 1000);

export const sleep = defineOperator({
  type: "sleep",
  description: "Waits before it passes on each row.",
  properties: {
    seconds: v.pipe(v.number(), v.minValue(0), v.maxValue(MOST_SECONDS), v.description("For each row.")),
  },
  open: ({ seconds }, { signal }) => ({
    async *batch(batch) {
      if (seconds === 0 || batch.numRows === 0) {
        yield batch;
        return;
      }
      for (let row = 0; row < batch.numRows; row++) {
        signal.throwIfAborted();
        await delay(seconds * 1000, signal);
        yield sliceBatch(batch, row, row + 1);
      }
    },
  }),
});

function delay(milliseconds: number, signal: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    const timer = setTimeout(end, milliseconds);
    signal.addEventListener("abort", end);
    function end(): void {
      clearTimeout(timer);
      signal.removeEventListener("abort", end);
      resolve();
    }
  });
}
