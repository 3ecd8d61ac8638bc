export { TraceError } from "./trace/read-trace.ts";
export { inspect, type InspectOptions, type Inspector } from "./inspect.ts";
export { type Replay, replay, type ReplayOptions } from "./replay.ts";
export { startTraced, type TraceOptions } from "./start-traced.ts";
