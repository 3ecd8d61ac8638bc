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

export const port: Flag = { name: "port", value: "PORT", help: "Serve on this port, not on any free one" };

export function readPort([text]: readonly string[] = []): number | undefined {
  if (text === undefined) return undefined;
  if (/^\d+$/.test(text) && Number(text) <= 65_535) return Number(text);
  throw new UsageError(`A port is a whole number from 0 to 65535, not "${text}"`);
}
