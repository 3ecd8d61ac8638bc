import { isChart } from "./is-chart.ts";
import { aggregate } from "./operators/aggregate.ts";
import { projection, typeCasting } from "./operators/columns.ts";
import { branch, loopEnd, loopStart, sleep } from "./operators/control.ts";
import { dualInputUdf, pythonUdf, pythonUdfSource } from "./operators/python.ts";
import { cartesianProduct, chart, distinct, filter, hashJoin, limit, sort, union } from "./operators/rows.ts";
import { randomKSampling, split } from "./operators/sampling.ts";
import { sklearnOperators } from "./operators/sklearn.ts";
import { csvFileScan, jsonlFileScan, textInput } from "./operators/sources.ts";
import type { Translation } from "./translation.ts";

/** It only marks an output, and so becomes no operator. */
export const SINK = "SimpleSink";

const translations: ReadonlyMap<string, Translation> = new Map([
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
  ["CartesianProduct", cartesianProduct],
  ["Split", split],
  ["RandomKSampling", randomKSampling],
  ["Sleep", sleep],
  ["TypeCasting", typeCasting],
  ["If", branch],
  ["PythonUDFV2", pythonUdf],
  ["PythonUDFSourceV2", pythonUdfSource],
  ["DualInputPortsPythonUDFV2", dualInputUdf],
  ["LoopStart", loopStart],
  ["LoopEnd", loopEnd],
  ...sklearnOperators,
]);

export function translationOf(type: string): Translation | undefined {
  return translations.get(type) ?? (isChart(type) ? chart : undefined);
}
