// A Postgres server of a spec's own, on loopback. Get the path of its initdb from `withPrograms(suite, ["postgres"])`.
import { type ChildProcess, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { chownSync, realpathSync } from "node:fs";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { Client } from "pg";
import { freePort } from "./free-port.ts";
import { temporaryFolder } from "./temporary-folder.ts";

const NOBODY = 65_534;
const password = "dalsegno-test-password";

export type Postgres = Awaited<ReturnType<typeof startPostgres>>;

/** `isDurable` has it bring commits to disk, as a benchmark must. */
export async function startPostgres(initdb: string, { isDurable = false } = {}) {
  const folder = temporaryFolder({ password });
  // Postgres refuses to run as root.
  const user = process.getuid?.() === 0 ? { uid: NOBODY, gid: NOBODY } : undefined;
  if (user) for (const path of [folder, join(folder, "password")]) chownSync(path, NOBODY, NOBODY);
  const options = { ...user, cwd: folder, env: { PATH: process.env.PATH, LC_ALL: "C" } };
  const cluster = ["-D", "data", "-U", "dalsegno", "-E", "UTF8", "-A", "password", "--pwfile=password", "-N"];
  execFileSync(initdb, cluster, { ...options, stdio: "pipe" });

  const port = await freePort();
  const urlOf = (database: string): string => `postgres://dalsegno:${password}@127.0.0.1:${port}/${database}`;
  let server: ChildProcess;
  let closed: Promise<unknown>;
  // Its immediate shutdown, which takes its other processes along.
  const kill = () => server.kill("SIGQUIT");
  process.prependOnceListener("exit", kill);

  async function query(sql: string, url = urlOf("postgres")): Promise<Record<string, unknown>[]> {
    const client = new Client(url).on("error", () => {});
    await client.connect();
    return (await client.query(sql).finally(() => client.end())).rows;
  }

  async function start(): Promise<void> {
    const address = ["-h", "127.0.0.1", "-p", String(port), "-k", ""];
    server = spawn(
      join(dirname(realpathSync(initdb)), "postgres"),
      ["-D", "data", ...address, "-c", `fsync=${isDurable}`],
      {
        ...options,
        stdio: ["ignore", "ignore", "pipe"],
      },
    );
    let log = "";
    server.stderr!.on("data", (text) => (log = (log + text).slice(-4000)));
    closed = once(server, "close");
    for (const deadline = Date.now() + 60_000; ; await sleep(50)) {
      if (await query("select").catch(() => undefined)) return;
      if (server.exitCode === null && Date.now() < deadline) continue;
      kill();
      throw new Error(`Postgres did not start:\n${log}`);
    }
  }

  async function stop(): Promise<void> {
    kill();
    await closed;
  }

  await start();
  let databases = 0;
  return {
    password,
    port,
    query,
    /** The URL of an empty database. */
    async newDatabase(): Promise<string> {
      const name = `journal_${++databases}`;
      await query(`create database ${name}`);
      return urlOf(name);
    },
    /** As after a crash. */
    restart: () => stop().then(start),
    stop,
  };
}
