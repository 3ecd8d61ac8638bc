export { checkTrace, type Guarantee, guarantees, type Violation } from "./check-trace.ts";
export type { Fault, Faults } from "./faults.ts";
export { formatTrace } from "./format-trace.ts";
export { simulate, type Simulation, SimulationError, type SimulationOptions } from "./simulate.ts";
export type { Observation, Trace } from "./observation.ts";
