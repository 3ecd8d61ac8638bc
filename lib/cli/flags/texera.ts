import type { Flag } from "../command.ts";

export const data: Flag = {
  name: "data",
  value: "DIR",
  help: "Find a Texera export's dataset files in this folder",
};

export const skipUnsupported: Flag = {
  name: "skip-unsupported",
  help: "Leave out a Texera export's unsupported operators, and all that depends on them",
};

export const texeraFlags: readonly Flag[] = [data, skipUnsupported];
