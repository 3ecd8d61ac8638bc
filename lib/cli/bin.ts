#!/usr/bin/env node
// The `dalsegno` command. What this file imports is all that `--help` loads, so none of it is heavy.
import { readFileSync } from "node:fs";
import { formatHelp } from "./format/format-help.ts";
import { parseCommandLine } from "./parse-command-line.ts";
import { reportFailure } from "./report-failure.ts";
import { supervise } from "./supervise.ts";
import { terminal } from "./terminal.ts";

function version(): string {
  const manifest = readFileSync(new URL(import.meta.resolve("dalsegno/package.json")), "utf8");
  return (JSON.parse(manifest) as { version: string }).version;
}

try {
  const request = parseCommandLine(process.argv.slice(2));
  if (request.type === "help") terminal.out(formatHelp(request.command));
  else if (request.type === "version") terminal.out(`${version()}\n`);
  else process.exitCode = await supervise(request.command, request.args);
} catch (error) {
  process.exitCode = reportFailure(error);
}
