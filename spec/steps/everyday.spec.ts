// What users do to a job, on the built package, against a service that counts its calls.
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { range, step, values } from "../../dist/lib/index.js";
import { openJournal } from "../../dist/lib/journal/index.js";
import { refused } from "../journal/by-hand.ts";
import { startProgram } from "../journal/program.ts";
import { temporaryFolder } from "../support/temporary-folder.ts";

const [ROWS, AGENTS, TURNS, LANES] = [200, 20, 8, 8];
const newPath = () => join(temporaryFolder(), "jobs.db");

/** `reply` gives a status, or else the reply's JSON. */
async function service(reply = (text: string, _count: number): unknown => ({ length: text.length })) {
  const calls: string[] = [];
  const server = createServer((request, response) => {
    const text = request.url!.slice(1);
    const given = reply(text, calls.push(text));
    if (typeof given === "number") response.writeHead(given).end();
    else response.end(JSON.stringify(given));
  });
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/`;
  async function get(text: string) {
    const response = await fetch(url + text);
    if (!response.ok) throw response;
    return response.json();
  }
  return { url, calls, chat: step("chat", get, { cost: () => 1 }) };
}

const tickets = (count: number) => Array.from({ length: count }, (_, n) => ({ text: `ticket-${n}` }));
const labelled = (rows, chat) =>
  values(rows).each(async ({ text }, { call }) => ({ reply: await call(chat, text) }), {
    concurrency: LANES,
    onError: "skip",
  });

test("a kill of agent loops repeats only the calls under way", async () => {
  const { url, calls } = await service((_, count) => (count === (AGENTS * TURNS) / 2 && first.kill(), {}));
  const source = `
    const turn = step("turn", async (name) => (await fetch(${JSON.stringify(url)} + name)).json());
    console.log("started");
    await range(${AGENTS}).each(async ({ n }, { call }) => {
      for (let at = 0; at < ${TURNS}; at++) await call(turn, n + "." + at);
    }, { concurrency: ${LANES} }).run({ journal, job: "agents" });
    console.log("done");`;
  const path = newPath();
  const first = await startProgram(source, path);
  assert.is(await first.ended, "started\n");
  assert.is(await (await startProgram(source, path)).ended, "started\ndone\n");
  assert.is(new Set(calls).size, AGENTS * TURNS);
  assert.ok(calls.length <= AGENTS * TURNS + LANES, `${calls.length} calls`);
});

test("failed, added and edited rows are called for, and an edit of a free step calls for none", async () => {
  let isDown = true;
  const { calls, chat } = await service((text) => (isDown && text.endsWith("00") ? 503 : text));
  const job = { journal: openJournal(newPath()), job: "tickets" };
  const run = async (flow) => [(await flow.run(job)).rows.length, calls.splice(0).toSorted()];
  const failing = tickets(ROWS).flatMap(({ text }) => (text.endsWith("00") ? text : []));
  assert.is((await run(labelled(tickets(ROWS), chat)))[0], ROWS - failing.length);
  isDown = false;
  assert.equal(await run(labelled(tickets(ROWS), chat)), [ROWS, failing.toSorted()]);

  const added = tickets(ROWS / 25).map(({ text }) => ({ text: `new-${text}` }));
  const edited = tickets(10).map(({ text }) => ({ text: `edited-${text}` }));
  const flow = labelled([...added, ...edited, ...tickets(ROWS).slice(10)], chat);
  const news = [...added, ...edited].map(({ text }) => text).toSorted();
  assert.equal(await run(flow), [ROWS + added.length, news]);

  const { rows } = await flow.map({ loud: ({ row }) => String(row.reply).toUpperCase() }).run(job);
  assert.equal([rows[0].loud, calls], ["NEW-TICKET-0", []]);
});

test("four more points of a grid are four more fits", async () => {
  const { calls, chat } = await service();
  const job = { journal: openJournal(newPath()), job: "grid" };
  const search = (gammas) =>
    values(gammas.flatMap((gamma) => [1, 2, 4, 8].map((depth) => ({ gamma, depth }))))
      .each(async ({ gamma, depth }, { call }) =>
        call(chat, [typeof gamma, gamma, depth].map(String).join("-")),
      )
      .run(job);
  await search([0.1, 1]);
  calls.length = 0;
  await search(["scale", 0.1, 1]);
  assert.equal(calls, ["string-scale-1", "string-scale-2", "string-scale-4", "string-scale-8"]);
});

test("retry on a map calls again for the row that failed, and no other", async () => {
  const { calls, chat } = await service((_, count) => (count === 100 ? 503 : {}));
  await range(100)
    .map({ reply: ({ row }, { call }) => call(chat, String(row.n)) }, { retry: { attempts: 2, delay: 1 } })
    .run();
  assert.equal(calls.slice(98), ["98", "99", "99"]);
});

test("spending stops at the budget and what was under way, also in the next run", async () => {
  const { calls, chat } = await service();
  const job = { journal: openJournal(newPath()), job: "tickets", budget: 0.12 * ROWS };
  const run = () => refused(labelled(tickets(ROWS), chat).run(job), "budget");
  await run();
  const spent = calls.length;
  assert.ok(spent >= job.budget && spent < job.budget + LANES, `${spent} calls`);
  const { partial } = await run();
  assert.equal([calls.length, Object.values(partial)[0].numRows], [spent, spent]);
});

test("a reply of another shape is given as it came", async () => {
  const replies = [{ label: "a" }, { label: ["a", "b"] }, { error: { code: 1 } }, "none", [1]];
  const { calls, chat } = await service((text) => replies[Number(text.at(-1))]);
  const job = { journal: openJournal(newPath()), job: "tickets" };
  for (let run = 0; run < 2; run++) {
    const { rows } = await labelled(tickets(replies.length), chat).run(job);
    assert.equal([rows.map(({ reply }) => reply), calls.length], [replies, replies.length]);
  }
});

test.run();
