// The child of race-apart.ts. It warms up, says who it is, and then answers each message with the time of one run.
import type { Contenders } from "./race-apart.ts";
import { time } from "./race.ts";

const { module, key, given, warmUpMs } = JSON.parse(process.argv[2]!) as {
  module: string;
  key: string;
  given: unknown;
  warmUpMs: number;
};
// A peer may leave a timer behind.
process.on("disconnect", () => process.exit());

const { contenders } = (await import(module)) as { contenders: Contenders<unknown> };
const contender = await contenders[key]!(given);
// The first run also loads code, or boots an interpreter.
await time(contender);
for (let spent = 0; spent < warmUpMs;) spent += await time(contender);

const reply = (timeOrError: unknown): void => void process.send!(timeOrError);
process.on("message", () => void time(contender).then(reply, reply));
process.send!({ name: contender.name, per: contender.per });
