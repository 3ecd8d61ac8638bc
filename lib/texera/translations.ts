import { aggregate } from "./operators/aggregate.ts";
import { projection, typeCasting } from "./operators/columns.ts";
import { branch, loopEnd, loopStart } from "./operators/control.ts";
import { pythonUdf, pythonUdfSource } from "./operators/python.ts";
import { distinct, filter, hashJoin, limit, sort, union } from "./operators/rows.ts";
import { csvFileScan, jsonlFileScan, textInput } from "./operators/sources.ts";
import type { Translation } from "./translation.ts";

/** It only marks an output, and so becomes no operator. */
export const SINK = "SimpleSink";

/** By `operatorType`. */
export const translations: ReadonlyMap<string, Translation> = new Map([
  ["TextInput", textInput],
  ["CSVFileScan", csvFileScan],
  ["JSONLFileScan", jsonlFileScan],
  ["Filter", filter],
  ["Projection", projection],
  ["Limit", limit],
  ["Distinct", distinct],
  ["Union", union],
  ["Sort", sort],
  ["Aggregate", aggregate],
  ["HashJoin", hashJoin],
  ["TypeCasting", typeCasting],
  ["If", branch],
  ["PythonUDFV2", pythonUdf],
  ["PythonUDFSourceV2", pythonUdfSource],
  ["LoopStart", loopStart],
  ["LoopEnd", loopEnd],
]);
