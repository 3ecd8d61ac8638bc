// Runs one spec file and judges it by what it reports, since uvu exits with 0 in too many ways.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { createInterface } from "node:readline";
import type { Readable } from "node:stream";
import { compiledPath } from "./compile-specs.ts";
import { inSource } from "./in-source.ts";
import type { Report } from "./report.ts";

export interface Outcome {
  readonly passed: number;
  readonly failures: readonly string[];
  readonly skips: readonly string[];
  readonly output: string;
}

/** Removing an installed project from a slow disk can take a minute. */
const secondsToExit = 180;
/** No core is free to help the collector. */
const LESS_COLLECTING = ["--single-threaded-gc", "--min-semi-space-size=16"];
const preload = `--require ${JSON.stringify(join(import.meta.dirname, "short-lived.cjs"))}`;
const env = { ...process.env, NODE_OPTIONS: `${process.env.NODE_OPTIONS ?? ""} ${preload}` };
const running = new Set<() => void>();

// Each spec has a process group of its own, which a Ctrl-C on the terminal does not reach.
for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) {
  process.on(signal, () => {
    for (const kill of running) kill();
    process.exit(130);
  });
}

/** `timeout` is the seconds that the import, or any one test, may take. */
export async function runSpec(file: string, timeout: number): Promise<Outcome> {
  const child = spawn(
    process.execPath,
    [...LESS_COLLECTING, join(import.meta.dirname, "spec-process.mjs"), compiledPath(file)],
    {
      stdio: ["ignore", "pipe", "pipe", "pipe"],
      detached: true,
      env,
    },
  );
  const kill = () => {
    try {
      if (child.pid) process.kill(-child.pid, "SIGKILL");
    } catch {
      child.kill("SIGKILL"); // The group is gone, or the system has none.
    }
  };
  running.add(kill);

  let output = "";
  for (const stream of [child.stdout, child.stderr]) {
    stream?.setEncoding("utf8").on("data", (text: string) => (output += text));
  }

  let hung = false;
  let timer: NodeJS.Timeout | undefined;
  const allow = (seconds: number) => {
    clearTimeout(timer);
    timer = setTimeout(() => {
      hung = true;
      kill();
    }, seconds * 1000);
  };
  allow(timeout);

  const reports: Report[] = [];
  createInterface({ input: child.stdio[3] as Readable }).on("line", (line) => {
    const report = JSON.parse(line) as Report;
    reports.push(report);
    allow(report.type === "finished" ? Math.min(timeout, secondsToExit) : timeout);
  });

  // Whatever the spec started and left behind would hold its pipes open.
  child.on("exit", kill);
  await once(child, "close");
  clearTimeout(timer);
  running.delete(kill);

  const ending = hung ? "hung" : `exited with ${child.exitCode ?? child.signalCode}`;
  const inFile = (text: string) => `${file}: ${text}`;
  const failures = findFailures(reports, ending).map(inFile);
  return {
    passed: reports.filter(({ type }) => type === "passed").length,
    failures,
    skips: reports.flatMap((report) => (report.type === "skipped" ? inFile(report.title) : [])),
    output: failures.length > 0 ? inSource(output, compiledPath(file)) : output,
  };
}

function findFailures(reports: readonly Report[], ending: string): string[] {
  const saw = (type: Report["type"]) => reports.some((report) => report.type === type);
  if (!saw("imported")) return [`${ending} while being imported`];
  if (!saw("declared") && !saw("skipped")) return ["has no tests"];

  const failures = reports.flatMap((report) =>
    report.type === "hookFailed" ? `${report.title} failed` : [],
  );
  const reason = saw("finished") && failures.length === 0 ? " (no test.run(), or a test.only?)" : "";
  const tests = new Map(reports.flatMap((report) => ("id" in report ? [[report.id, report] as const] : [])));
  const interrupted = saw("finished") ? undefined : reports.at(-1);
  for (const test of tests.values()) {
    if (test.type === "declared") failures.push(`${test.title}: never ran${reason}`);
    if (test.type === "started")
      failures.push(test === interrupted ? `${test.title}: ${ending}` : test.title);
  }

  if (failures.length > 0) return failures;
  return saw("finished") && ending === "exited with 0" ? [] : [`${ending} after its tests`];
}
