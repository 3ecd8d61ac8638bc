import { test } from "uvu";
import * as assert from "uvu/assert";
import { History } from "../../lib/inspector/history/history.ts";
import { makeView } from "../../lib/inspector/history/make-view.ts";
import { applyRecord, copyMoment } from "../../lib/inspector/summary/moment.ts";
import { messageKinds, type TraceRecord } from "../../lib/inspector/trace/records.ts";
import { record } from "../../lib/inspector/trace/record.ts";
import { concurrent, counting, nested } from "./workflows.ts";

async function recordsOf(workflow) {
  const records: TraceRecord[] = [];
  await record((each) => void records.push(each), workflow).result;
  return records;
}

function historyOf(records, budget = 1e9) {
  const history = new History(budget);
  for (const each of records) history.add(each);
  return history;
}

function view(history, { filter = {}, ...query }: Record<string, unknown> & { filter?: object } = {}) {
  const whole = { loops: [], actors: 0, ...query, filter: { kinds: messageKinds, path: [], ...filter } };
  return JSON.parse(JSON.stringify(makeView(history, whole)));
}

const portOf = ({ ports }, id: string) => ports.find(({ operator }) => operator === id);

let long;
test.before(async () => void (long = await recordsOf(counting(1500, "i += 1; spike = i === 777 ? 1e6 : 0"))));

test("iteration 412 of a long loop has its messages, variables and rows", () => {
  const { steps, focus } = view(historyOf(long), { filter: { loop: "start", path: [412] } });
  assert.equal(
    steps.map(({ message }) => message.number),
    long.filter(({ number, path }) => number && path?.[0] === 412).map(({ number }) => number),
  );
  const { seen, left, phase } = focus.loops[0];
  assert.equal([seen[0].text, left[0].text, phase], ["412", "413", "jumped"]);
  assert.equal(portOf(focus, "start").preview.rows, [["412"]]);
});

test("the moment at any message is what the records up to it make, across chapters too", () => {
  const history = historyOf(long);
  assert.ok(history.chapters.length > 5);
  const wanted = new Set(
    history.chapters.slice(1, 5).flatMap(({ first }) => [first - 1, first, first + 333]),
  );
  const moment = copyMoment();
  for (const each of long) {
    if (wanted.delete(each.number - 1)) {
      const shown = view(history, { at: each.number - 1 });
      const { loops, ports, threw: _, ...ofActors } = JSON.parse(JSON.stringify(moment));
      assert.equal(shown.moment, ofActors);
      assert.equal(shown.focus.loops[0].seen, loops["loop:start"].seen);
      assert.equal(portOf(shown.focus, "start").preview, ports["worker:start"].preview);
      const upToIt = shown.steps.filter(({ message }) => message.number < each.number);
      assert.equal(Object.assign({}, ...upToIt.map(({ changes }) => changes)), moment.states);
    }
    applyRecord(moment, each);
  }
  assert.is(wanted.size, 0);
});

test("past its budget a history keeps the start and the end, and says what it dropped", () => {
  const budget = 200_000;
  const history = historyOf(long, budget);
  assert.ok(history.chapters.slice(0, -1).reduce((bytes, { size }) => bytes + size, 0) <= budget);
  const { dropped, matches, messages, loops } = view(history, { loops: [{ loop: "start" }] });
  assert.equal(matches, { first: 1, last: messages });
  assert.is(view(history, { at: dropped.last }).at, dropped.first - 1);
  assert.is(view(history, { at: dropped.last + 1 }).at, dropped.last + 1);
  assert.equal(view(history, { filter: { loop: "start", path: [700] } }).steps, []);
  assert.equal([loops[0].series.iterations, loops[0].counts.done, loops[0].matches], [1500, 1500, 1500]);
});

test("a plot stays small, and keeps a spike of one iteration", () => {
  const { names, buckets, width } = view(historyOf(long), { loops: [{ loop: "start" }] }).loops[0].series;
  assert.equal([names, width, buckets.length], [["i", "spike"], 8, 188]);
  assert.equal(buckets[97].values, [
    [777, 784, 784],
    [0, 1e6, 0],
  ]);
  assert.equal(buckets.at(-1).path, [1499]);
});

test("a filter takes each loop of a nest, and kinds of message", async () => {
  const history = historyOf(await recordsOf(nested()));
  const jumps = (filter) =>
    view(history, { filter: { kinds: ["store"], ...filter } })
      .steps.filter(({ message }) => message.uri === "input-state:inner")
      .map(({ message }) => message.path.join("."));
  assert.equal(jumps({ loop: "outer", path: [1] }), ["1.0", "1.1"]);
  assert.equal(jumps({ loop: "inner", path: [null, 1] }), ["0.1", "1.1", "2.1"]);
  assert.equal(jumps({ loop: "inner", path: [2, 0] }), ["2.0"]);
});

test("a concurrent loop's iterations are counted once", async () => {
  const { loops } = view(historyOf(await recordsOf(concurrent)), {
    loops: [{ loop: "start" }, { loop: "inner" }],
  });
  const plots = loops.map(({ series }) => series);
  assert.equal(
    plots.map(({ iterations }) => iterations),
    [6, 12],
  );
  assert.equal(
    plots[0].buckets.map(({ path }) => path[0]),
    [0, 1, 2, 3, 4, 5],
  );
});

test("every iteration of a nest in lanes has its own variables and rows", async () => {
  const history = historyOf(await recordsOf(concurrent));
  for (let n = 0; n < 12; n++) {
    const path = [Math.floor(n / 2), n % 2];
    const { focus } = view(history, { filter: { loop: "inner", path } });
    assert.is(portOf(focus, "start").preview.rows.join(), `${2 * path[0]},${2 * path[0] + 1}`);
    assert.equal(portOf(focus, "twice").preview.rows, [[`${n}`, `${2 * n}`]]);
    assert.equal(
      focus.loops.map((each) => `${each.loop} ${each.path.join()} ${each.seen[0].text}`).toSorted(),
      [`inner ${path.join()} ${path[1]}`, `start ${path[0]} ${path[0]}`],
    );
  }
});

test("of more iterations than are listed, all are counted, and the skipped and the slow are kept", () => {
  const history = historyOf(long.slice(0, 5));
  for (let at = 0; at < 260_000; at++) {
    const state = at % 50_000 === 7 ? "skipped" : "done";
    history.add({ type: "iteration", loop: "start", path: [at], state, ms: at === 9 ? 500 : 1 });
  }
  const listed = (listing) => view(history, { loops: [{ loop: "start", ...listing }] }).loops[0];
  const { counts, page, matches, unlisted } = listed({ by: "ms" });
  assert.equal([counts, page[0].path, page.length], [{ done: 259_994, skipped: 6 }, [9], 20]);
  assert.ok(unlisted > 0 && matches + unlisted === 260_000);
  assert.equal(
    listed({ only: "skipped", from: 999 }).page.map(({ path }) => path[0] % 50_000),
    Array(6).fill(7),
  );
});

test.run();
