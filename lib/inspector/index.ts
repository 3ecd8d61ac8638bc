export { TraceError } from "./trace/read-trace.ts";
export { inspect, type InspectOptions, type Inspector } from "./inspect.ts";
export { inspectJournal } from "./journal/inspect-journal.ts";
export { type Replay, replay, type ReplayOptions } from "./replay.ts";
export { startTraced, type TraceOptions } from "./start-traced.ts";
