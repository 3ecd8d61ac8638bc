import type { Job } from "../../journal/index.ts";
import { terminal } from "../terminal.ts";
import { amount, counted, grouped } from "./counted.ts";
import { formatGrid } from "./format-grid.ts";

const longestError = 100;

export function jobsAsJson(jobs: readonly Job[]): string {
  return `{\n  "jobs": [${jobs.map((job) => `\n    ${JSON.stringify(job)}`).join(",")}\n  ]\n}\n`;
}

/** A name is not cut, since other commands take it. */
export async function jobsAsText(jobs: readonly Job[]): Promise<string> {
  const column = (heading: string, cellOf: (job: Job) => string, alignRight = false) => ({
    heading,
    cells: jobs.map(cellOf),
    alignRight,
  });
  const columns = [
    column("job", ({ job }) => job),
    column("status", ({ status, reason }) => (reason ? `${status} for ${reason}` : status)),
    column("done", ({ done, total }) => outOf(grouped, done, total), true),
    column("skipped", ({ skipped }) => (skipped ? grouped(skipped) : ""), true),
    column("questions", ({ questions }) => (questions ? grouped(questions) : ""), true),
    column("cost", ({ cost, budget }) => outOf(amount, cost, budget), true),
    column("started", ({ startedAt }) => timeOf(startedAt)),
    column("ended", ({ endedAt }) => timeOf(endedAt)),
    column("error", ({ error = "" }) =>
      error.length > longestError ? `${error.slice(0, longestError)}…` : error,
    ),
  ].filter(({ cells }) => cells.some(Boolean));
  return `${counted(jobs.length, "job")}\n${await formatGrid(columns, { room: terminal.width() })}`;
}

function outOf(format: (count: number) => string, part: number, whole: number | undefined): string {
  return whole === undefined ? format(part) : `${format(part)} of ${format(whole)}`;
}

function timeOf(date: Date | undefined): string {
  return date?.toISOString().replace(/\.\d+/, "") ?? "";
}
