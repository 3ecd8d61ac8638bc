import { type Flag, UsageError } from "../command.ts";

export const inspect: Flag = {
  name: "inspect",
  value: "[PORT]",
  optionalValue: /^[\d.]+$/,
  help: "Start paused, and serve a page that shows and steers the run",
};

export const trace: Flag = {
  name: "trace",
  value: "FILE",
  help: "Record the run, for dalsegno inspect FILE",
};

export const traceLimit: Flag = {
  name: "trace-limit",
  value: "MB",
  help: "The most that the trace may hold; by default 100. none for no limit",
};

export const port: Flag = { name: "port", value: "PORT", help: "Serve on this port, not on any free one" };

export function readTraceLimit([text]: readonly string[] = []): number | undefined {
  if (text === undefined) return undefined;
  if (text === "none") return Infinity;
  if (/^\d+(\.\d+)?$/.test(text) && Number(text) >= 1) return Number(text);
  throw new UsageError(`--trace-limit is a number of megabytes from 1, or none, not "${text}"`);
}

export function readPort([text]: readonly string[] = []): number | undefined {
  if (text === undefined) return undefined;
  if (/^\d+$/.test(text) && Number(text) <= 65_535) return Number(text);
  throw new UsageError(`A port is a whole number from 0 to 65535, not "${text}"`);
}
