// A durable call that does nothing, 16 at once.
import { join } from "node:path";
import { findProgram } from "../../spec/support/programs.ts";
import { raceApart } from "../harness/race-apart.ts";
import type { Contender } from "../harness/race.ts";
import type { Benchmark } from "../harness/row.ts";
import { median } from "../harness/median.ts";
import { withFolders } from "../store/on-disk.ts";

const LANES = 16;

interface Given {
  readonly count: number;
  readonly folder: string;
  readonly databases: { readonly ours: string; readonly dbos: string };
}

/** Makes a call for each of the numbers, one after another, under an id that is new. */
export type Lane = (id: string, numbers: number[]) => Promise<number[]>;

const numbersTo = (count: number): number[] => Array.from({ length: count }, (_, n) => n);
const doublesTo = (count: number): number[] => numbersTo(count).map((n) => n * 2);

async function ours(name: string, where: string, count: number, reuses = false): Promise<Contender> {
  const { range, step } = await import("../dalsegno.ts");
  const journal = (await import("../../dist/lib/journal/index.js")).openJournal(where);
  const double = step("double", async (n: number) => n * 2);
  const flow = range(count).each(async ({ n }, { call }) => ({ double: await call(double, n) }), {
    concurrency: LANES,
  });
  let jobs = 0;
  if (reuses) await flow.run({ journal, job: "job 0" });
  return {
    name,
    per: count,
    expected: { doubles: doublesTo(count), made: reuses ? 0 : count },
    async run() {
      const { rows, steps } = await flow.run({ journal, job: `job ${reuses ? 0 : ++jobs}` });
      return () => ({ doubles: rows.map((row) => row.double), made: steps["double"]!.made });
    },
  };
}

/** A peer is at its best with a workflow or thread of its own for each lane. */
function peer(name: string, lane: Lane, count: number): Contender {
  const share = count / LANES;
  const shares = numbersTo(LANES).map((at) => numbersTo(share).map((n) => at * share + n));
  return {
    name,
    per: count,
    expected: doublesTo(count),
    async run() {
      const results = await Promise.all(shares.map((numbers) => lane(crypto.randomUUID(), numbers)));
      return () => results.flat();
    },
  };
}

export const contenders = {
  made: ({ folder, count }: Given) => ours("dalsegno, new", join(folder, "new.db"), count),
  langGraph: async ({ folder, count }: Given) => {
    const { langGraphLane } = await import("../peers/langgraph-tasks.ts");
    return peer("LangGraph.js on SQLite", langGraphLane(join(folder, "langgraph.db")), count);
  },
  reused: ({ folder, count }: Given) => ours("dalsegno, reused", join(folder, "reused.db"), count, true),
  dbos: async ({ databases, count }: Given) => {
    const { dbosLane } = await import("../peers/dbos.ts");
    return peer("DBOS, syncing each call", await dbosLane(databases.dbos, LANES), count);
  },
  postgres: ({ databases, count }: Given) => ours("dalsegno on Postgres, new", databases.ours, count),
};

export const measure: Benchmark = async ({ quick }) => {
  const initdb = findProgram("postgres");
  if (!initdb) throw new Error("This benchmark needs Postgres's initdb on PATH");
  const { startPostgres } = await import("../../spec/support/postgres.ts");
  const server = await startPostgres(initdb, { isDurable: true });
  const databases = { ours: await server.newDatabase(), dbos: await server.newDatabase() };
  const { made, reused, postgres, langGraph, dbos } = await withFolders((newFolder) =>
    raceApart(
      import.meta.url,
      contenders,
      { count: LANES * (quick ? 5 : 200), folder: newFolder(), databases },
      { rounds: quick ? 1 : 5, warmUps: quick ? 0 : 6, warmUpMs: quick ? 0 : 3000, unit: "µs" },
    ),
  ).finally(server.stop);
  const faster = median(langGraph.samples) < median(dbos.samples) ? langGraph : dbos;
  const row = { work: `A durable call that does nothing, ${LANES} at once`, charted: true };
  return [
    { ...row, subject: made, baseline: langGraph, target: { faster: 5 } },
    { ...row, subject: made, baseline: dbos, target: { faster: 5 } },
    { ...row, subject: reused, baseline: faster, target: { faster: 8 } },
    { ...row, subject: postgres, baseline: dbos },
  ];
};
