import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { BROKEN, HANGING, startService } from "../../docs/examples/flaky-service.ts";
import { root } from "../builder/type-check.ts";
import { userProject } from "./user-project.ts";

const CONCURRENCY = 8;

test("enrich-rows.ts, killed behind a hanging call, repeats no more iterations than it has lanes", async () => {
  const cwd = userProject();
  const calls: { id: number; status: number | undefined }[] = [];
  const service = await startService((id, status) => {
    if (calls.push({ id, status }) === 60) killed.kill("SIGKILL");
  });
  const words = ["--import", import.meta.resolve("tsx"), join(root, "docs/examples/enrich-rows.ts")];
  const env = { ...process.env, SERVICE_URL: service.url };
  const begin = () => spawn(process.execPath, words, { cwd, env, stdio: ["ignore", "ignore", "inherit"] });
  const killed = begin();
  try {
    assert.equal(await once(killed, "close"), [null, "SIGKILL"]);
    assert.equal(await once(begin(), "close"), [0, null]);
  } finally {
    service.close();
  }

  const lines = (name: string) =>
    readFileSync(join(cwd, "out", name), "utf8")
      .trim()
      .split("\n")
      .slice(1);
  const ids = [...Array(100).keys()].filter((id) => id !== BROKEN && id !== HANGING);
  assert.equal(
    lines("scored.csv"),
    ids.map((id) => `${id},${(id * 37) % 100}`),
  );
  const [hanging, broken, ...others] = lines("failed.csv");
  assert.match(hanging, /^4,4,call,.*Timeout/);
  assert.match(broken, /^13,13,call,.*the service answered 500/);
  assert.equal(others, []);

  const count = (status: number) => calls.filter((call) => call.status === status).length;
  assert.is(count(429), 4);
  const repeats = count(200) - ids.length;
  assert.ok(repeats <= CONCURRENCY, `${repeats} calls were answered twice`);
  assert.ok(calls.filter(({ id }) => id === BROKEN).length <= 6);
});

test.run();
