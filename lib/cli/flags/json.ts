import type { Flag } from "../command.ts";

export const json: Flag = { name: "json", help: "Print everything, as JSON" };
