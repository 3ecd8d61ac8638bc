// Today's workflow code must go on with the histories that every earlier version has begun. No server takes part.
import { readdirSync, readFileSync, statSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { DefaultLogger, Runtime, Worker } from "@temporalio/worker";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { digestOf } from "../../lib/temporal/layout.ts";
import { workflowBundle } from "../../lib/temporal/worker/workflow-bundle.ts";
import { tooNew, VERSION } from "../../lib/temporal/workflow/version.ts";
import { temporaryFolder } from "../support/temporary-folder.ts";

const folder = join(import.meta.dirname, "histories");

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
  for await (const { error } of Worker.runReplayHistories(
    { workflowBundle: { code: await workflowBundle() } },
    histories,
  ))
    errors.push(error?.name);
  assert.equal(errors, [...names.map(() => undefined), "DeterminismViolationError"]);
});

test("the workflow's bundle is cached, and one that is not of today's sources is made again", async () => {
  process.env.XDG_CACHE_HOME = temporaryFolder({
    "dalsegno/temporal-workflow.bundle": `${digestOf("old")}\nold`,
  });
  const file = join(process.env.XDG_CACHE_HOME, "dalsegno/temporal-workflow.bundle");
  const code = await workflowBundle();
  assert.ok(code.includes("runRange"));
  utimesSync(file, 0, 0);
  assert.ok((await workflowBundle()) === code);
  assert.is(statSync(file).mtimeMs, 0);
});

test("a worker takes runs up to its own version", () => {
  assert.equal([tooNew({}), tooNew({ version: VERSION })], [undefined, undefined]);
  assert.match(tooNew({ version: VERSION + 1 }), "upgrade this worker");
});

test.run();
