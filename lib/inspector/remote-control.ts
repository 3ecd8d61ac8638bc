import type { Execution } from "../execution/execution.ts";
import type { Question } from "../run/questions/question.ts";
import { type Goal, goalOfStep, isOnTheWay, whyNot } from "./goal.ts";
import type { Command } from "./protocol.ts";
import type { Recorder } from "./trace/recorder.ts";
import type { PhaseRecord, WorkflowRecord } from "./trace/records.ts";
import { answerOf, valueOfJson } from "./typed-value.ts";

/** Carries out the page's commands. None waits for the run, which the page watches. */
export class RemoteControl {
  readonly #execution: Execution;
  readonly #recorder: Recorder;
  /** The latest word of each loop. */
  readonly #places = new Map<string, PhaseRecord>();
  /** The open ones, by id. */
  readonly #questions = new Map<string, Question>();
  #workflow: WorkflowRecord | undefined;
  /** `isTaken` once the run itself has been told to stop at the iteration's end. */
  #aim: { goal: Goal; isTaken: boolean; anyLoop: boolean } | undefined;

  constructor(execution: Execution, recorder: Recorder) {
    this.#execution = execution;
    this.#recorder = recorder;
    recorder.phases$.subscribe((place) => place.lane === "" && this.#moved(place));
    execution.events$.subscribe((event) => {
      if (event.type === "asked") this.#questions.set(event.question.id, event.question);
      if (event.type === "answered") this.#questions.delete(event.id);
    });
  }

  planned(workflow: WorkflowRecord): void {
    this.#workflow = workflow;
  }

  /** Throws if the command cannot be followed. */
  async follow(command: Command): Promise<void> {
    const execution = this.#execution;
    switch (command.type) {
      case "step":
        return this.#step(command.loop);
      case "runTo":
        return this.#runTo({ nest: this.#nestOf(command.loop), path: command.path });
      case "setBreakpoints":
        return execution.setBreakpoints(command.breakpoints);
      case "setVariable":
        return execution.setVariables(
          command.loop,
          Object.fromEntries([[command.name, valueOfJson(command.json)]]),
        );
      case "answer": {
        const question = [...this.#questions.values()].find(({ token }) => token === command.token);
        return execution.answer(command.token, answerOf(question, command.fields));
      }
      case "pause":
      case "resume":
      case "cancel":
        this.#aim = this.#recorder.pauseReason = undefined;
        return void execution[command.type]();
    }
  }

  #nestOf(loop: string): readonly string[] {
    const nest = this.#workflow?.loops.find(({ start }) => start === loop)?.nest;
    if (!nest) throw new Error(`There is no loop ${JSON.stringify(loop)}.`);
    return nest;
  }

  #step(loop: string | undefined): void {
    if (loop !== undefined) this.#nestOf(loop);
    const goal = this.#workflow && goalOfStep(this.#workflow, loop);
    if (goal) this.#aimAt(goal, true, loop === undefined);
    void this.#execution.step(loop);
  }

  #runTo(goal: Goal): void {
    const loop = goal.nest.at(-1) ?? "";
    const place = this.#places.get(loop);
    const isThere =
      place !== undefined && ["began", "output"].includes(place.phase) && isOnTheWay(goal, place);
    this.#aimAt(goal, isThere, false);
    if (isThere) void this.#execution.step(loop);
    else this.#execution.resume();
  }

  #aimAt(goal: Goal, isTaken: boolean, anyLoop: boolean): void {
    const reason = whyNot(goal, this.#places.values());
    if (reason) throw new Error(`That iteration cannot come: ${reason}.`);
    this.#aim = { goal, isTaken, anyLoop };
  }

  #moved(place: PhaseRecord): void {
    const { loop, phase } = place;
    if (phase === "edited" || phase === "stopped") return;
    this.#places.set(loop, place);
    if (!this.#aim) return;
    const { goal, isTaken, anyLoop } = this.#aim;
    const isOwn = anyLoop || loop === goal.nest.at(-1);
    if (isOwn && isTaken && (phase === "jumped" || phase === "exited")) return void (this.#aim = undefined);
    if (isOwn && !isTaken && phase === "began" && isOnTheWay(goal, place)) {
      this.#aim.isTaken = true;
      return void this.#execution.step(loop);
    }
    const reason = whyNot(goal, [place]);
    if (!reason) return;
    this.#aim = undefined;
    this.#recorder.pauseReason = `That iteration cannot come: ${reason}`;
    void this.#execution.pause();
  }
}
