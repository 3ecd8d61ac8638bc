import { rangePath } from "../layout.ts";
import type { AnswerTask } from "../protocol.ts";
import type { StoredRange } from "../ranges/stored-range.ts";
import { noLongerWaits } from "../ranges/survey-ranges.ts";
import { readRecord } from "../records.ts";
import type { Serving } from "./served-activity.ts";
import { storeOf } from "./store-files.ts";

/** Whether a question that the iteration waits for has been answered, or has expired. It needs no thread. */
export async function isAnswered(
  { submission, entry, iteration }: AnswerTask,
  { jobs, s3 }: Serving,
): Promise<boolean> {
  const range = await readRecord<StoredRange>(await storeOf(submission, s3), rangePath(entry, iteration));
  const job = range && (await jobs?.join(submission.job!));
  return job ? noLongerWaits(range, submission, job).finally(() => job.leave()) : false;
}
