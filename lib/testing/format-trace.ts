import type { Message, StampedState } from "../../actors/messages.ts";
import { isRecord } from "../validation/is-record.ts";
import type { Observation, Trace } from "./observation.ts";

/** A line for each observation. Two runs with the same seed give the same text. */
export function formatTrace(trace: Trace): string {
  return trace.map(formatObservation).join("\n");
}

export function formatObservation(seen: Observation): string {
  switch (seen.type) {
    case "sent":
      return `${seen.actor} sends ${formatMessage(seen.message)} to ${seen.route.to}`;
    case "delivered":
      return `${seen.actor} gets ${formatMessage(seen.message)} from ${seen.route.from}`;
    case "received":
      return `${seen.actor} handles ${seen.event.type}`;
    case "changed":
      return `${seen.actor} is ${seen.state}${seen.active ? "" : " and stops"}`;
    case "storeCalled":
    case "storeAnswered": {
      const verb = seen.type === "storeCalled" ? "asks for" : "is through with";
      const states = seen.states ? ` [${seen.states.map(formatState).join(", ")}]` : "";
      return `${seen.actor} ${verb} ${seen.call} ${seen.uri}${states}`;
    }
    case "operatorCalled":
      return `${seen.actor} calls ${seen.call}${seen.state ? ` in iteration ${seen.state.iteration}` : ""}`;
    case "timer":
      return `${seen.actor} is woken at ${Math.round(seen.now)} ms`;
    case "timerLeft":
      return `${seen.actor} has left a timer`;
    case "planned":
      return `channels hold ${seen.channelCapacity}`;
    case "scheduled":
      return `${seen.prefix}controller has ${seen.schedule.regions.length} regions`;
    case "injected":
      return `the simulation injects ${seen.fault}`;
    case "event":
      return `event ${Object.values(seen.event).map(formatField).join(" ")}`;
    case "eventsCompleted":
      return "events$ completes";
    case "storeClosed":
      return "the store is closed";
    case "gaveUp":
      return `the simulation gives up: ${seen.reason}`;
  }
}

export function formatMessage(message: Message): string {
  if (message.type === "state") return `state ${formatState(message.state)}`;
  if (message.type === "data") return `data (${message.batch.numRows} rows)`;
  if ("reentry" in message && message.reentry) return `${message.type} ${formatState(message.reentry)}`;
  if ("skipped" in message && message.skipped) return `${message.type} (after a skip)`;
  if ("attempt" in message && message.attempt > 1) return `${message.type} (attempt ${message.attempt})`;
  return "ending" in message && message.ending ? `${message.type} (${message.ending})` : message.type;
}

function formatField(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(formatField).join(", ")}]`;
  if (!isRecord(value) || value instanceof Error) return String(value);
  // A question, or the iteration of one loop.
  return ["operator", "loop", "iteration", "iterations"]
    .flatMap((key) => (key in value ? formatField(value[key]) : []))
    .join(" ");
}

function formatState({ loop_start_id, loop_counter, content }: StampedState): string {
  return `${loop_start_id} #${content.iteration} at ${loop_counter}`;
}
