import { once } from "node:events";
import { connect, createServer } from "node:net";
import { suite } from "uvu";
import * as assert from "uvu/assert";
import { openJournal } from "../../lib/journal/index.ts";
import { startPostgres } from "../support/postgres.ts";
import { withPrograms } from "../support/programs.ts";
import { begin, refused, until } from "./by-hand.ts";
import { contract } from "./contract.ts";

const { test, paths } = withPrograms(suite("a journal in Postgres"), ["postgres"]);
let postgres;
let url;

test.before(async () => {
  postgres = await startPostgres(paths.postgres);
  url = await postgres.newDatabase();
});
test.after(() => postgres.stop());

async function emptied() {
  await postgres.query("drop schema if exists dalsegno cascade", url);
  return url;
}

contract(test, emptied);

async function makeAndCheck(journal, meanwhile = async () => {}) {
  const places = Array.from({ length: 30 }, (_, at) => `${at}`);
  const first = await begin(journal);
  for (const place of places) {
    const made = first.make("x", place, place, { cost: 1 });
    await Promise.all([made, place === "10" && meanwhile()]);
  }
  await first.end();
  const second = await begin(journal);
  assert.equal(await Promise.all(places.map((place) => second.reuse("x", place))), places);
  assert.equal([second.open.spent, first.heard.lost], [30, []]);
  assert.equal(await postgres.query("select cast(count(*) as integer) from dalsegno.entries", url), [
    { count: 30 },
  ]);
  await journal.close();
}

test("a crash of the server loses and doubles nothing", async () => {
  await makeAndCheck(openJournal(await emptied()), () => postgres.restart());
});

test("nor does a connection that is lost just before a commit, or just after", async () => {
  let commits = 0;
  const proxy = createServer((client) => {
    const server = connect(postgres.port, "127.0.0.1").setNoDelay();
    let dropsReply = false;
    client.setNoDelay().on("data", (bytes) => {
      const turn = bytes.includes("\0\0\0\vcommit\0") ? ++commits % 5 : undefined;
      if (turn === 2) return client.destroy();
      dropsReply = turn === 4;
      server.write(bytes);
    });
    server.on("data", (bytes) => (dropsReply ? client.destroy() : client.write(bytes)));
    for (const socket of [client, server])
      socket.on("error", () => {}).on("close", () => [client, server].map((each) => each.destroy()));
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  await makeAndCheck(
    openJournal((await emptied()).replace(`:${postgres.port}/`, `:${proxy.address().port}/`)),
  );
  proxy.close();
  assert.ok(commits > 60);
});

test("a call reads a few entries, however many equal ones there are", async () => {
  const journal = openJournal(await emptied());
  const places = Array.from({ length: 100 }, (_, at) => `${at}`);
  const run = await begin(journal);
  await Promise.all(places.map((place) => run.make("x", place, place)));
  await journal.close();
  // A session's counts show once it has ended.
  const { read } = await until(async () => {
    const sql =
      "select sum(idx_scan) as scans, sum(idx_tup_read) as read from pg_stat_user_indexes where relname = 'entries'";
    const [counts] = await postgres.query(sql, url);
    return counts.scans >= 5 * places.length && counts;
  });
  assert.ok(read < 10 * places.length, `${read} were read`);
});

test("several processes make the schema once, and one of them gets the job", async () => {
  await emptied();
  const journals = [1, 2, 3].map(() => openJournal(url));
  const outcomes = await Promise.allSettled(journals.map((journal) => begin(journal)));
  const refusals = outcomes.filter(({ reason }) => reason?.message.includes("is running"));
  assert.equal([refusals.length, outcomes.filter(({ value }) => value).length], [2, 1]);
  await Promise.all(journals.map((journal) => journal.close()));
});

test("a newer or foreign schema and a wrong address are refused, without the password", async () => {
  async function refusedAt(where, cause) {
    let journal;
    const error = await refused(() => (journal = openJournal(where)).jobs(), cause);
    await journal?.close();
    assert.not.match(`${error.stack} ${JSON.stringify(error)}`, /test-password|wrong/);
  }
  const journal = openJournal(await emptied());
  await journal.jobs().finally(() => journal.close());
  await postgres.query("update dalsegno.journal_format set format = 99", url);
  await refusedAt(url, "has format 99");
  await postgres.query("drop table dalsegno.journal_format", url);
  await refusedAt(url, "another program's tables");
  await refusedAt(url.replace(postgres.password, "wrong"), "authentication failed");
  await refusedAt(`${url.replace(`:${postgres.password}`, "")}?password=wrong@`, "authentication failed");
  await refusedAt(url.replace(postgres.password, "1/wrong"), "is not valid");
  await refusedAt(`${url}_absent`, "does not exist");
});

test.run();
