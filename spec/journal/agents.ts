// Agent loops in 16 lanes, a third of which ask, are answered in random order from this process while the one that
// serves them is killed at random. At full size: npm run build && node --import tsx spec/journal/agents.ts 1000 20
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import * as assert from "uvu/assert";
import { openJournal } from "../../lib/journal/index.ts";
import { temporaryFolder } from "../support/temporary-folder.ts";
import { until } from "./by-hand.ts";
import { startProgram } from "./program.ts";

const [LANES, TURNS] = [16, 3];

// The model answers differently each time, so a call that is made again shows other rows.
const serving = (count) => `
  const model = step("model", async (prompt) => {
    log({ made: prompt });
    await sleep(2);
    return Math.floor(Math.random() * 1e9);
  });
  const pay = step("pay", (payment, { key }) => log({ paid: payment, key }) ?? true);
  const agents = range(${count}).each(async ({ n }, { call, ask }) => {
    let refund = 0;
    for (let turn = 0; turn < ${TURNS}; turn++) {
      refund = await call(model, [n, turn]);
      log({ returned: [n, turn], refund });
    }
    if (n % 3 !== 0) return { refund, approved: 0 };
    const { approved } = await ask({ approved: "integer" }, { about: { n, refund } });
    await call(pay, { n, refund, approved });
    return { refund, approved };
  }, { concurrency: ${LANES} });
  const server = await journal.serve({ flows: { agents } });
  if ((await journal.jobs()).length === 0) await server.start("agents", { job: "agents" });
  console.log("serving");`;

export async function agents(count, kills, where = join(temporaryFolder(), "jobs.db")) {
  let seed = 1;
  const random = () => (seed = (seed * 48_271) % 2_147_483_647) / 2_147_483_647;
  const journal = openJournal(where);
  const logFile = join(temporaryFolder({ log: "" }), "log");
  const logged = () => readFileSync(logFile, "utf8").split("\n").slice(0, -1);
  const shown = new Map();

  async function answerSome() {
    const open = await journal.questions();
    for (let left = Math.ceil(count / kills / 8); left > 0 && open.length > 0; left--) {
      const [
        {
          token,
          rows: [row],
        },
      ] = open.splice(Math.floor(random() * open.length), 1);
      assert.not.ok(shown.has(row.n), `${row.n} was asked about twice`);
      shown.set(row.n, row.refund);
      await journal.answer(token, { approved: row.refund });
    }
  }

  const isDone = async () => (await journal.jobs())[0].status === "completed";
  for (let kill = 1; kill <= kills; kill++) {
    const server = await startProgram(serving(count), where, logFile);
    // Each life makes some of the calls, wherever in them the kill then falls.
    const share = (count * TURNS * (kill - random() / 2)) / (kills + 1);
    await until(
      async () => (await answerSome(), logged().filter((line) => line.includes("made")).length >= share),
    );
    await sleep(random() * 10);
    await server.kill();
    assert.is.not((await journal.jobs())[0].status, "running");
  }
  const server = await startProgram(serving(count), where, logFile);
  await until(async () => (await answerSome(), isDone())).finally(() => server.kill());

  const { rows } = await journal.result("agents");
  await journal.close();
  assert.equal(
    rows.map(({ n }) => n),
    Array.from({ length: count }, (_, n) => n),
  );
  for (const { n, refund, approved } of rows)
    assert.equal([approved, shown.get(n)], n % 3 === 0 ? [refund, refund] : [0, undefined]);
  const [returned, keys] = [new Map(), new Map()];
  let calls = 0;
  for (const { made, returned: call, refund, paid, key } of logged().map((line) => JSON.parse(line))) {
    if (made) assert.not.ok(returned.has(String(made)), `${made} was made again after it had returned`);
    if (made) calls++;
    if (call) assert.is(returned.get(String(call)) ?? refund, refund);
    if (call) returned.set(String(call), refund);
    if (paid)
      assert.equal(
        [paid.refund, paid.approved, keys.get(paid.n) ?? key],
        [shown.get(paid.n), paid.refund, key],
      );
    if (paid) keys.set(paid.n, key);
  }
  assert.equal([keys.size, new Set(keys.values()).size], [shown.size, shown.size]);
  assert.ok(calls <= count * TURNS + kills * LANES, `${calls} calls were made`);
  return { calls, approvals: shown.size };
}

if (process.argv[1] === import.meta.filename)
  console.log(await agents(Number(process.argv[2]), Number(process.argv[3]), process.argv[4]));
