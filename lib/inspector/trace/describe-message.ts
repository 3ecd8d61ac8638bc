import type { Message, StampedState } from "../../../actors/messages.ts";
import type { MessageRecord } from "./records.ts";

/** What a message says, apart from who sent it and when. */
export type Content = Pick<MessageRecord, "kind" | "name" | "uri" | "rows" | "states" | "note">;

export function describeStates(states: readonly StampedState[]): MessageRecord["states"] {
  return states.map(({ loop_counter, loop_start_id, content }) => ({
    loop_counter,
    loop_start_id,
    iteration: content.iteration,
  }));
}

export function describeMessage(message: Message): Content {
  const name = message.type;
  switch (message.type) {
    case "state":
      return { kind: "state", name, states: describeStates([message.state]) };
    case "data":
      return { kind: "data", name, rows: message.batch.numRows };
    case "endOfChannel":
      return { kind: "data", name };
    case "enter":
      return {
        kind: "control",
        name,
        states: message.reentry && describeStates([message.reentry]),
        note: message.skipped && "to skip the iteration",
      };
    case "jumpToOperatorRegion":
      return { kind: "control", name, note: `${message.loopStart}, iteration ${message.iteration}` };
    case "workerCompleted":
    case "regionCompleted":
      return { kind: "control", name, note: message.ending };
    case "step":
      return { kind: "control", name, note: message.loop };
    default:
      return { kind: "control", name };
  }
}
