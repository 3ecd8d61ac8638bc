import type { Execution } from "../run/execution.ts";
import type { Nests } from "./history/chapter.ts";
import type { Command } from "./protocol.ts";

/** Gives a function that carries out the page's commands. None waits for the run, which the page watches. */
export function remoteControl(execution: Execution, nests: Nests): (command: Command) => void {
  const iterations = new Map<string, number>();
  let goal: Extract<Command, { type: "runTo" }> | undefined;

  execution.events$.subscribe((event) => {
    if (event.type !== "iterationStarted") return;
    iterations.set(event.loop, event.iteration);
    if (goal?.loop !== event.loop) return;
    const { loop, path } = goal;
    const isThere = nests
      .get(loop)
      ?.every((each, depth) => [null, iterations.get(each)].includes(path[depth] ?? null));
    if (!isThere) return;
    goal = undefined;
    void execution.step(loop);
  });

  return (command) => {
    if ("loop" in command && command.loop !== undefined && !nests.has(command.loop)) {
      throw new Error(`There is no loop ${JSON.stringify(command.loop)}.`);
    }
    goal = command.type === "runTo" ? command : undefined;
    if (command.type === "pause") void execution.pause();
    else if (command.type === "step") void execution.step(command.loop);
    else if (command.type === "cancel") execution.cancel();
    else execution.resume();
  };
}
