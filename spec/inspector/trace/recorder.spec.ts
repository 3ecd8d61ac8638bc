import { test } from "uvu";
import * as assert from "uvu/assert";
import { icebergStore } from "../../../lib/iceberg/index.ts";
import { run } from "../../../lib/index.ts";
import { launch } from "../../../lib/execution/execution.ts";
import { record } from "../../../lib/inspector/trace/record.ts";
import { concurrent, counting, nested } from "../workflows.ts";
import { temporaryFolder } from "../../support/temporary-folder.ts";

async function recorded(workflow, options = {}) {
  const lines: string[] = [];
  // As text at once, so that a later change to a record would show.
  const execution = record((each) => void lines.push(JSON.stringify(each)), workflow, options);
  const outcome = await execution.result.catch((error) => error);
  const records = lines.map((line) => JSON.parse(line));
  return { outcome, records, of: (type: string) => records.filter((each) => each.type === type) };
}

const summary = ({ loop, path, phase, variables = [] }) =>
  [loop, path.join("."), phase, ...variables.map(({ name, text }) => [name, text].join("="))].join(" ");

const loop = (start, end, language = "javascript") => ({
  language,
  operators: {
    rows: { type: "range", count: 2 },
    start: { type: "loopStart", input: "rows", ...start },
    end: { type: "loopEnd", input: "start", ...end },
  },
});

for (const mode of ["materialized", "pipelined"]) {
  test(`each iteration of the 3 x 3 loop has its own variables, ${mode}`, async () => {
    const { of, outcome } = await recorded(nested(), { mode });
    const wanted = [0, 1, 2].flatMap((outer) => [
      `outer ${outer} began`,
      `outer ${outer} output factor=${outer + 1}`,
      ...[0, 1, 2].flatMap((i) => [
        `inner ${outer}.${i} began`,
        `inner ${outer}.${i} output i=${i}`,
        `inner ${outer}.${i} ${i < 2 ? "jumped" : "exited"} i=${i + 1}`,
      ]),
      `outer ${outer} ${outer < 2 ? "jumped" : "exited"} factor=${outer + 2}`,
    ]);
    assert.equal(of("phase").map(summary), wanted);
    assert.equal(outcome.toJSON(), (await run(nested())).toJSON());
  });

  test(`the body gets the outer state with a counter of 1, and a row an iteration, ${mode}`, async () => {
    const { of } = await recorded(nested(), { mode });
    const frames = of("message").filter(
      ({ kind, to, path }) => kind === "state" && to === "worker:times" && path.join() === "2,0",
    );
    assert.equal(
      frames.flatMap(({ states }) => states),
      [
        { loop_counter: 1, loop_start_id: "outer", iteration: 2 },
        { loop_counter: 0, loop_start_id: "inner", iteration: 0 },
      ],
    );
    const ports = of("port").filter(({ actor, total }) => actor === "worker:times" && total > 0);
    assert.equal(
      ports.map(({ preview }) => preview.rows.map((row) => row[1]).join()),
      "1 2 3 2 4 6 3 6 9".split(" "),
    );
  });
}

for (const [language, append, length] of [
  ["javascript", "push", "seen.length"],
  ["python", "append", "len(seen)"],
]) {
  test(`a list that ${language} changes in place is kept as it was`, async () => {
    const workflow = loop(
      { initialization: "seen = []", output: "table" },
      { update: `seen.${append}(7)`, condition: `${length} < 2` },
      language,
    );
    assert.equal((await recorded(workflow)).of("phase").map(summary), [
      "start 0 began",
      "start 0 output seen=[]",
      "start 0 jumped seen=[7]",
      "start 1 began",
      "start 1 output seen=[7]",
      "start 1 exited seen=[7, 7]",
    ]);
  });
}

for (const [phase, update] of [
  ["exited", "i += 1"],
  ["failed", "i += 1; assert i < 4"],
]) {
  test(`large Python variables are read when their loop has ${phase}`, async () => {
    const workflow = loop(
      { initialization: "i = 0; big = [0] * 300_000", output: "None" },
      { update, condition: "i < 4" },
      "python",
    );
    assert.match(summary((await recorded(workflow)).of("phase").at(-1)), `start 3 ${phase} i=4 big=[0, 0`);
  });
}

test("a loop's default snippets read as the manual has them, in its language", async () => {
  const textsOf = async (workflow) =>
    (await recorded(workflow))
      .of("workflow")[0]
      .operators.flatMap(({ snippets }) => snippets.map(({ text }) => text));
  assert.equal(await textsOf(loop({}, {}, "python")), ["i = 0", "table.iloc[i]", "i += 1", "i < len(table)"]);
  assert.equal(await textsOf(loop({}, { update: "i += 2" })), [
    "i = 0",
    "table.get(i)",
    "i += 2",
    "i < table.numRows",
  ]);
});

const rowsOf = ({ of }, operator: string) =>
  of("port")
    .filter(({ actor, preview }) => actor.endsWith(`worker:${operator}`) && preview)
    .map(({ path = [], preview }) => `${path.join(".")}: ${preview.rows.map((row) => row.at(-1)).join()}`);

test("rows say which iteration they are of, in lanes too", async () => {
  const seen = await recorded(concurrent);
  const wanted = Array.from({ length: 12 }, (_, n) => `${Math.floor(n / 2)}.${n % 2}: ${2 * n}`);
  assert.equal(rowsOf(seen, "twice").toSorted(), wanted);
  assert.equal(rowsOf(seen, "innerEnd").toSorted().slice(2, 4), ["1: 4", "1: 4,6"]);
  assert.is(rowsOf(seen, "end")[0], ": 0,2");
});

for (const mode of ["materialized", "pipelined"]) {
  test(`an operator that nothing reads has its rows, ${mode}`, async () => {
    const workflow = loop({}, {});
    Object.assign(workflow.operators, {
      side: { type: "map", input: "start", columns: { next: "row.n + 1" } },
      sorted: { type: "sort", input: "start", by: ["n"] },
    });
    const seen = await recorded(workflow, { mode });
    assert.equal(rowsOf(seen, "side"), ["0: 1", "1: 2"]);
    assert.equal(rowsOf(seen, "sorted"), ["0: 0", "1: 1"]);
  });
}

test("a loop inside one of no iterations is not entered", async () => {
  const workflow = nested();
  workflow.operators.numbers = { type: "range", count: 0 };
  assert.equal((await recorded(workflow)).of("phase").map(summary), ["outer 0 began", "outer 0 empty"]);
});

test("the variables of `each` are those of the iteration at hand", async () => {
  const { of } = await recorded(loop({ each: { group: ["n"] } }, {}));
  const outputs = of("phase").filter(({ phase }) => phase === "output");
  assert.equal(outputs.map(summary), ["start 0 output i=0 key={n: 0}", "start 1 output i=1 key={n: 1}"]);
});

test("an empty input is an entry without iterations", async () => {
  const { of } = await recorded(loop({ each: { times: 0 } }, {}));
  assert.equal(
    of("phase").map(({ phase }) => phase),
    ["began", "empty"],
  );
});

test("values that are huge, circular or hostile make short text", async () => {
  const initialization = () => {
    const ring: unknown[] = [];
    ring.push(ring, ring, ring);
    const hostile = {
      get boom() {
        throw new Error("no");
      },
    };
    return { ring, hostile, text: "x".repeat(1e6), many: new Float64Array(1e6), nan: NaN, big: 2n ** 70n };
  };
  const { of } = await recorded(
    loop({ initialization, output: () => [] }, { update: () => {}, condition: () => false }),
  );
  const { variables } = of("phase").at(-1);
  assert.ok(JSON.stringify(variables).length < 1500);
  const byName = Object.fromEntries(variables.map(({ name, ...rest }) => [name, rest]));
  assert.equal(byName.hostile, { text: "(unreadable)" });
  assert.equal(byName.nan, { text: "NaN" });
  assert.equal(byName.big, { text: "1180591620717411303424", number: 2 ** 70 });
});

test("a port that feeds two channels counts its rows once, and keeps the first ten", async () => {
  const { of } = await recorded({
    operators: {
      numbers: { type: "range", count: 500 },
      a: { type: "limit", input: "numbers", count: 600 },
      both: { type: "union", input: ["numbers", "a"] },
    },
  });
  const { total, preview } = of("port").findLast(({ actor }) => actor === "worker:numbers");
  assert.is(total, 500);
  assert.is(preview.rows.join(), "0,1,2,3,4,5,6,7,8,9");
});

test("lanes record their own iterations, under the numbers of the whole loop", async () => {
  const { of } = await recorded(concurrent);
  const inLanes = of("phase").filter(({ lane, phase }) => lane !== "" && phase === "output");
  const wanted = [0, 1, 2, 3, 4, 5].flatMap((i) => [
    `start ${i} output i=${i}`,
    `inner ${i}.0 output k=0`,
    `inner ${i}.1 output k=1`,
  ]);
  assert.equal(inLanes.map(summary).toSorted(), wanted.toSorted());
  const actors = of("actors").flatMap((each) => each.actors);
  assert.equal([...new Set(actors.map(({ lane }) => lane))], ["", "lane:start#1/", "lane:start#2/"]);
  assert.ok(actors.filter(({ kind, operators }) => kind === "worker" && operators[0] === "plus").length >= 2);
});

test("a failure in a lane is put down to the lane's iteration alone", async () => {
  const workflow = structuredClone(concurrent);
  workflow.operators.twice.columns = { twice: "row.n === 3 ? null.boom : 0" };
  const failed = (await recorded(workflow)).of("phase").filter(({ phase }) => phase === "failed");
  assert.equal(failed.map(summary), ["inner 1.1 failed k=1"]);
});

test("a failure is recorded with its place, and with the variables as it left them", async () => {
  const { records, of } = await recorded(counting(5, "i += 1\nif (i === 3) throw new Error('three')"));
  assert.is(summary(of("phase").at(-1)), "start 2 failed i=3");
  assert.equal(records.at(-1).failure, {
    reason: "Error: three",
    operator: "end",
    snippet: "update",
    line: 2,
    code: "if (i === 3) throw new Error('three')",
    iterations: [{ loop: "start", iteration: 2 }],
  });
});

test("a resumed run says so, and knows the iteration and the variables of every loop around it", async () => {
  const folder = temporaryFolder();
  const workflow = nested();
  let fails = true;
  const product = ({ factor, i }) => {
    if (fails && factor === 2 && i === 2) throw new Error("once");
    return 0;
  };
  workflow.operators.times.columns = { product };
  const options = () => ({ store: icebergStore(folder, { commitEvery: 0 }) });
  assert.equal((await recorded(workflow, options())).of("warning"), []);
  fails = false;
  const { of } = await recorded(workflow, options());
  assert.match(of("warning")[0].message, "resumed");
  assert.equal(of("message")[0].path, [1, 2]);
  assert.equal(of("phase").slice(0, 8).map(summary), [
    "outer 1 began",
    "outer 1 output factor=2",
    "inner 1.2 began",
    // Once as the run opens, where it may wait, and once as it enters.
    "inner 1.2 stopped i=2",
    "inner 1.2 began",
    "inner 1.2 output i=2",
    "inner 1.2 exited i=3",
    "outer 1 jumped factor=3",
  ]);
});

test("an actor's new state comes before what it does in it", async () => {
  const { records } = await recorded(counting(1));
  const ofWorker = records.filter(({ actor, from }) => (actor ?? from) === "worker:one");
  const order = ofWorker.map(({ state, name }) => state ?? name).filter(Boolean);
  assert.equal(order.slice(order.indexOf("running")), [
    "running",
    "append",
    "completed",
    "workerCompleted",
    "terminated",
  ]);
});

/** Delivers from a route chosen by a seeded generator, and logs the order. */
function shuffling(log: string[]) {
  const routes = new Map();
  let seed = 7;
  function deliverOne() {
    const waiting = [...routes.values()].filter((queue) => queue.length > 0);
    const delivery = waiting[(seed = (seed * 48271) % 2147483647) % waiting.length].shift();
    log.push(`${delivery.route.from} ${delivery.message.type} ${delivery.route.to}`);
    delivery.deliver();
  }
  return {
    send(delivery) {
      routes.set(delivery.route, [...(routes.get(delivery.route) ?? []), delivery]);
      setImmediate(deliverOne);
    },
  };
}

test("a given transport delivers in the same order when recorded, and that is the order of the arrivals", async () => {
  const [plain, watched, written]: string[][] = [[], [], []];
  await launch(nested(), { mode: "pipelined" }, { kernel: { transport: shuffling(plain) } }).result;
  const sent = new Map();
  const sink = (each) => {
    if (each.type === "message") sent.set(each.number, `${each.from} ${each.name} ${each.to}`);
    if (each.type === "arrived") written.push(sent.get(each.number));
  };
  await record(sink, nested(), { mode: "pipelined" }, { kernel: { transport: shuffling(watched) } }).result;
  assert.ok(plain.length > 100);
  assert.equal(watched, plain);
  assert.equal(written, plain);
});

test("the caller's own XState observer is still told", async () => {
  const ids = new Set();
  await recorded(counting(1), { inspect: { next: ({ actorRef }) => ids.add(actorRef.id) } });
  assert.ok(ids.has("worker:end"));
});

test.run();
