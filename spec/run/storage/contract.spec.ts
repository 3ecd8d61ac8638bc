// What the actors rely on, whichever store they are given.
import type { RecordBatch } from "apache-arrow";
import { suite } from "uvu";
import * as assert from "uvu/assert";
import type { StampedState } from "../../../actors/messages.ts";
import type { DocumentStore } from "../../../actors/store.ts";
import { SpillingDocuments } from "../../../lib/iceberg/run/spilling-documents.ts";
import { localFiles } from "../../../lib/iceberg/files/local-files.ts";
import { MemoryDocuments } from "../../../lib/run/storage/memory-documents.ts";
import { batchFromRows } from "../../../lib/tables/batch-from-rows.ts";
import { typeKey } from "../../../lib/tables/column-types.ts";
import { rowsOf } from "../../../lib/tables/row-reader.ts";
import { sliceBatch } from "../../../lib/tables/slice-batch.ts";
import { temporaryFolder } from "../../support/temporary-folder.ts";

/** `commit` is what may happen to a store between any two regions. */
type Make = () => { documents: DocumentStore; commit: () => Promise<unknown> };

function iceberg(budget: number, { reopens = false } = {}): Make {
  return () => {
    const documents = new SpillingDocuments(localFiles(temporaryFolder()), budget);
    async function commit() {
      for (const snapshot of documents.snapshots()) {
        const table = await snapshot();
        if (reopens) documents.adopt(table);
      }
    }
    return { documents, commit };
  };
}

const stores: Record<string, Make> = {
  memory: () => ({ documents: new MemoryDocuments(), commit: async () => {} }),
  iceberg: iceberg(2 ** 26),
  "iceberg, spilling every batch": iceberg(0),
  "iceberg, resumed at every commit": iceberg(2 ** 26, { reopens: true }),
};

const columnsOf = (batch: RecordBatch) =>
  batch.schema.fields.map(({ name, type }) => `${name} ${typeKey(type)}`);
const empty = (row: object) => sliceBatch(batchFromRows([row]), 0, 0);

for (const [name, make] of Object.entries(stores)) {
  const test = suite(`documents: ${name}`);

  /** A store whose document "d" has had these appended, with a commit after every second one. */
  async function holding(...batches: (RecordBatch | object[])[]) {
    const { documents, commit } = make();
    await documents.create("d");
    for (const [at, rows] of batches.entries()) {
      await documents.append("d", Array.isArray(rows) ? batchFromRows(rows) : rows);
      if (at % 2 === 0) await commit();
    }
    async function read() {
      const found: RecordBatch[] = [];
      for await (const batch of documents.read("d")) found.push(batch);
      return found;
    }
    return { documents, commit, read };
  }

  test("rows come back in the order they were appended, as often as they are read", async () => {
    const rows = Array.from({ length: 40 }, (_, n) => ({ n, text: `row ${n}` }));
    const { documents, read } = await holding(...rows.map((row) => [row]));
    assert.equal(rowsOf(await read()), rows);
    assert.equal(rowsOf(await documents.readWhole("d")), rows);
    assert.equal(rowsOf(await read()), rows);
  });

  test("columns widen and merge, and every batch is read with the final ones", async () => {
    const { read } = await holding(
      [{ x: null }],
      [{ x: 1 }],
      [{ x: 2 ** 40 }],
      [{ y: [], x: 0.5 }],
      [{ y: ["a"] }],
    );
    const batches = await read();
    for (const batch of batches) assert.equal(columnsOf(batch), ["x Float64", "y List<Utf8>"]);
    assert.equal(rowsOf(batches).map(Object.values), [
      [null, null],
      [1, null],
      [2 ** 40, null],
      [0.5, []],
      [null, ["a"]],
    ]);
  });

  test("a column does not widen to a type that would round an earlier value", async () => {
    const error = await holding([{ x: 2n ** 60n }], [{ x: 0.5 }]).catch((thrown) => thrown);
    assert.match(error.message, "a float would round");
  });

  test("a new document has no batch, and one without rows tells its columns", async () => {
    const fresh = await holding();
    await fresh.commit();
    assert.equal(await fresh.read(), []);
    const batches = await (await holding(empty({ x: "a" }), empty({ x: "a" }))).read();
    assert.equal([batches.map(columnsOf), rowsOf(batches)], [[["x Utf8"]], []]);
  });

  test("batches without rows never conflict", async () => {
    const batches = await (await holding(empty({ other: true }), [{ x: 1 }], empty({ x: "a" }))).read();
    assert.equal([batches.map(columnsOf), rowsOf(batches)], [[["x Int32"]], [{ x: 1 }]]);
  });

  test("readWhole gives the same array until the document changes", async () => {
    const { documents } = await holding([{ n: 1 }], [{ n: 2 }]);
    const whole = await documents.readWhole("d");
    assert.is(await documents.readWhole("d"), whole);
    await documents.append("d", batchFromRows([{ n: 3 }]));
    assert.equal([rowsOf(whole).length, rowsOf(await documents.readWhole("d")).length], [2, 3]);
  });

  test("create replaces a document, columns and all", async () => {
    const { documents, commit, read } = await holding([{ n: 1 }]);
    await documents.create("d");
    await documents.append("d", batchFromRows([{ n: "one" }]));
    await commit();
    assert.equal(rowsOf(await read()), [{ n: "one" }]);
  });

  test("a released document is gone, and releasing none is no error", async () => {
    const { documents } = await holding([{ n: 1 }]);
    assert.equal([documents.exists("d"), documents.exists("e")], [true, false]);
    for (const uri of ["d", "d", "e"]) documents.release(uri);
    assert.not.ok(documents.exists("d"));
    assert.throws(() => documents.read("d"), /there is no document "d"/);
  });

  test("a state document is replaced whole", async () => {
    const { documents } = make();
    const state = (loop_counter: number) =>
      ({ content: {}, loop_counter, loop_start_id: "s" }) as StampedState;
    assert.equal(await documents.readState("s"), []);
    await documents.writeState("s", [state(1), state(0)]);
    await documents.writeState("s", [state(2)]);
    assert.equal([documents.exists("s"), await documents.readState("s")], [true, [state(2)]]);
    documents.release("s");
    assert.equal([documents.exists("s"), await documents.readState("s")], [false, []]);
  });

  test.run();
}
