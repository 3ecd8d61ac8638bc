// Today's workflow code must go on with the histories that every earlier version has begun. No server takes part.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { DefaultLogger, Runtime, Worker } from "@temporalio/worker";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { tooNew, VERSION } from "../../lib/temporal/workflow/version.ts";

const folder = join(import.meta.dirname, "histories");
const workflowsPath = join(import.meta.dirname, "../../dist/lib/temporal/workflow/workflow.js");

test("a history of each version replays, and one that the workflow would not have made does not", async () => {
  const names = Array.from({ length: VERSION }, (_, before) => `version-${before + 1}.history`);
  assert.equal(readdirSync(folder).toSorted(), names);
  const texts = names.map((name) => readFileSync(join(folder, name), "utf8"));
  const histories = [...texts, texts[0].replaceAll('"runRange"', '"other"')].map((text, at) => ({
    workflowId: String(at),
    history: JSON.parse(text),
  }));
  Runtime.install({
    logger: new DefaultLogger("ERROR", () => {}),
    telemetryOptions: { logging: { filter: "off" } },
  });
  const errors = [];
  for await (const { error } of Worker.runReplayHistories({ workflowsPath }, histories))
    errors.push(error?.name);
  assert.equal(errors, [...names.map(() => undefined), "DeterminismViolationError"]);
});

test("a worker takes runs up to its own version", () => {
  assert.equal([tooNew({}), tooNew({ version: VERSION })], [undefined, undefined]);
  assert.match(tooNew({ version: VERSION + 1 }), "upgrade this worker");
});

test.run();
