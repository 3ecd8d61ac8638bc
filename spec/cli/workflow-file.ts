import { join } from "node:path";
import { temporaryFolder } from "../support/temporary-folder.ts";

/** The path of a new workflow file. Its snippets are JavaScript unless it says otherwise, which starts sooner. */
export function workflowFile(
  operators: object,
  language = "javascript",
  beside: Record<string, string> = {},
) {
  const folder = temporaryFolder({ "workflow.json": JSON.stringify({ language, operators }), ...beside });
  return join(folder, "workflow.json");
}

/** A loop over the rows 0, 1 and 2, with these properties on its two ends. */
export const rowLoop = (start = {}, end = {}) => ({
  numbers: { type: "range", count: 3 },
  start: { type: "loopStart", input: "numbers", ...start },
  end: { type: "loopEnd", input: "start", ...end },
});
