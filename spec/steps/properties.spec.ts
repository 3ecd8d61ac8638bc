// What a journal promises, over random nests of loops, interleavings, edits of the input and crashes.
import { test } from "uvu";
import * as assert from "uvu/assert";
import { quota, step, values } from "../../lib/index.ts";
import { openJournal } from "../../lib/journal/index.ts";
import { simulate } from "../../lib/testing/index.ts";
import { seededRandom } from "../../lib/testing/random.ts";

/** For a longer search, such as "0-5000". */
const [FIRST, END] = (process.env.DALSEGNO_STEP_SEEDS ?? "0-60").split("-").map(Number);

/** Few different keys, so that many calls are equal. Each result is one of a kind. */
function scenario(seed) {
  const random = seededRandom(seed, 7);
  const below = (count) => Math.floor(random() * count);
  const nest = Array.from({ length: below(4) }, (_, depth) => ({
    each: depth === 0 ? { rows: 1 + below(2) } : { times: 1 + below(2) },
    concurrency: [undefined, 2, 3][below(3)],
  }));
  const [callsInRow, together, flaky, rowRetry] = [
    1 + below(2),
    below(2) === 0,
    below(3) === 0,
    below(2) === 0,
  ];
  const keys = () => Array.from({ length: 1 + below(4) }, () => below(4));
  const copies = nest.reduce((all, { each }) => all * (each.times ?? 1), callsInRow);
  const service = { made: [], seen: [], keys: [] };
  const paid = step(
    "paid",
    async ({ key: given }, { attempt, key }) => {
      service.keys.push(key);
      if (flaky && attempt === 1) throw new Error("503");
      const result = {
        serial: service.made.length,
        key: given,
        at: new Date(given),
        ...(given % 2 === 1 && { odd: undefined }),
      };
      service.made.push({ result, key });
      return result;
    },
    {
      retry: { attempts: 2, delay: "1m" },
      timeout: "1h",
      quota: below(2) ? quota({ count: 2, per: "1s", concurrency: 2 }) : [],
    },
  );
  async function snippet({ row }, { call }) {
    const one = async () => {
      const result = await call(paid, { key: row.key });
      assert.equal(result, service.made[result.serial].result);
      assert.is(result.key, row.key);
      service.seen.push(result.serial);
      return result.serial;
    };
    const serials: Promise<number>[] = [];
    for (let number = 0; number < callsInRow; number++)
      serials.push(together ? one() : Promise.resolve(await one()));
    return Promise.all(serials);
  }
  const inside = (flow, [loop, ...inner]) =>
    loop
      ? flow.loop({ ...loop, body: (part) => inside(part, inner) })
      : flow.map({ serials: snippet }, rowRetry ? { retry: 2 } : {});

  let runs = 0;
  async function run(input, options = {}) {
    const [made, seen] = [service.made.length, service.seen.length];
    const workflow = inside(values(input.map((key) => ({ key }))), nest).build();
    const { result, turns, exact } = await simulate(workflow, { seed: seed * 100 + runs++, ...options });
    assert.ok(exact, "real time had a say");
    const rows = result && Object.values(result.toJSON().outputs)[0];
    return { rows, turns, made: service.made.slice(made), seen: service.seen.slice(seen) };
  }
  const wanted = (input) => input.flatMap((key) => Array(copies).fill(key));
  return { run, keys, wanted, below, service };
}

const sorted = (list) => list.toSorted((a, b) => a - b);
const keysOf = ({ made }) => sorted(made.map(({ result }) => result.key));
const without = (list, taken) =>
  taken.reduce((rest, each) => (rest.includes(each) ? rest.toSpliced(rest.indexOf(each), 1) : rest), list);
const inMemory = () => ({ journal: openJournal(":memory:"), job: "job" });

function property(title, check) {
  test(title, async () => {
    for (let seed = FIRST; seed < END; seed++) {
      await check(scenario(seed)).catch((error) => {
        throw Object.assign(error, { message: `seed ${seed}: ${error.message}` });
      });
    }
  });
}

property(
  "a first run makes the calls that it would without a journal, the next none, and jobs share nothing",
  async ({ run, keys, wanted }) => {
    const [input, job] = [keys(), inMemory()];
    const [plain, first] = [await run(input), await run(input, job)];
    assert.equal([keysOf(plain), keysOf(first)], [sorted(wanted(input)), sorted(wanted(input))]);
    const second = await run(input, { ...job, faults: { pause: 0.05, resume: 0.05 } });
    assert.equal([second.rows, second.made], [first.rows, []]);
    assert.equal(keysOf(await run(input, { ...job, job: "other" })), keysOf(first));
  },
);

property(
  "after edits only new calls are made, no entry is used twice, and the rows then stay",
  async ({ run, keys, wanted, service }) => {
    const job = inMemory();
    let kept = [];
    for (let edit = 0; edit < 3; edit++) {
      const input = keys();
      const edited = await run(input, { ...job, faults: { pause: 0.03 } });
      assert.equal(keysOf(edited), sorted(without(wanted(input), kept)));
      assert.is(new Set(edited.seen).size, wanted(input).length);
      assert.equal((await run(input, job)).rows, edited.rows);
      kept = [...kept, ...keysOf(edited)];
    }
    assert.is(new Set(service.made.map(({ key }) => key)).size, service.made.length);
  },
);

let lostCalls = 0;

property(
  "a crash loses no result that a caller saw, and a call under way is repeated under its key",
  async ({ run, keys, wanted, below }) => {
    const [input, job] = [keys(), inMemory()];
    const { turns } = await run(input);
    const crashed = [];
    for (let crash = 0; crash < 3; crash++)
      crashed.push(await run(input, { ...job, faults: { crash: [below(turns)] } }));
    const last = await run(input, job);
    assert.equal(without([...new Set(crashed.flatMap(({ seen }) => seen))], last.seen), []);
    assert.is(new Set(last.seen).size, wanted(input).length);
    const made = [...crashed, last].flatMap((each) => each.made);
    assert.is(new Set(made.map(({ key }) => key)).size, wanted(input).length);
    lostCalls += made.length - wanted(input).length;
  },
);

test("some of those crashes came while a call was under way", () => assert.ok(lostCalls > 0));

test.run();
