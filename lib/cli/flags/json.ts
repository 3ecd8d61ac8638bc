import type { Flag } from "../command.ts";

export const json: Flag = { name: "json", help: "Print everything, as JSON" };

export const jsonl: Flag = {
  name: "jsonl",
  help: "Print the one output's rows as they are made, a line of JSON each",
};
