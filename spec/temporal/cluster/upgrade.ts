// A run that workflow version 2 began, and whose worker was killed, finishes on today's workers.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import * as assert from "uvu/assert";
import { digestOf } from "../../../lib/temporal/layout.ts";
import { temporaryFolder } from "../../support/temporary-folder.ts";
import { until } from "../probe.ts";
import { begin, temporal, test, workers } from "./cluster.ts";

test("a new client attaches to a run of version 2, which keeps its ranges and finishes", async () => {
  const saved = gunzipSync(readFileSync(join(import.meta.dirname, "../version-2-run.json.gz")));
  // Its rows say whether a worker had the variable IS_OLD. `spread` is what its first advance gave.
  const { workflow, options, submission, memo, spread, files, kept } = JSON.parse(saved.toString());
  const store = temporaryFolder(
    Object.fromEntries(Object.entries(files).map(([path, bytes]) => [path, Buffer.from(bytes, "base64")])),
  );
  // It has no worker until the client has come.
  const signalWorkers = (signal: NodeJS.Signals) => workers.forEach(({ child }) => child.kill(signal));
  signalWorkers("SIGSTOP");
  await temporal.client.workflow.start("dalsegno", {
    workflowId: `dalsegno-${digestOf(store)}`,
    taskQueue: "dalsegno",
    args: [{ ...submission, store }, spread],
    memo: { ...memo, store },
  });
  const { result, notices } = begin({ workflow, store }, options);
  await Promise.race([result, until(() => notices().includes("attached"))]).finally(() =>
    signalWorkers("SIGCONT"),
  );
  assert.equal(
    (await result).toJSON().outputs.end,
    Array.from({ length: 8 }, (_, i) => ({ i, scaled: 3 * i, isOld: kept.includes(i) })),
  );
  assert.ok(kept.length > 0 && kept.length < 8);
});
