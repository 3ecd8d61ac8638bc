// Writes Python UDFs for the exports of the tests.
import type { Drawn } from "./exports.ts";

export const classOf = (base: string, body: string) =>
  `from pytexera import *\n\nclass Operator(${base}):${body}`;

export function udf(
  code: string,
  from: NonNullable<Drawn[2]>,
  columns: Record<string, string> = {},
  retain = true,
): Drawn {
  const outputColumns = Object.entries(columns).map(([attributeName, attributeType]) => ({
    attributeName,
    attributeType,
  }));
  return ["PythonUDFV2", { code, workers: 2, retainInputColumns: retain, outputColumns }, from];
}

export const perTuple = (...body: string[]) =>
  classOf("UDFOperatorV2", `\n  def process_tuple(self, tuple_, port):\n    ${body.join("\n    ")}`);
export const perState = (...body: string[]) =>
  `${perTuple("yield tuple_")}\n  def process_state(self, state: State, port: int):\n    ${body.join("\n    ")}`;
export const perTable = (...body: string[]) =>
  classOf("UDFTableOperator", `\n  def process_table(self, table: Table, port):\n    ${body.join("\n    ")}`);
