import * as v from "valibot";
import type { Variables } from "../snippets/host.ts";
import { inColumn } from "../tables/column-error.ts";
import { columnOf } from "../tables/column-of.ts";
import { withColumns } from "../tables/with-columns.ts";
import { isRecord } from "../validation/is-record.ts";
import { suggest } from "../validation/nearest.ts";
import { named } from "../validation/schemas.ts";
import { defineOperator, type OperatorDefinition } from "./define-operator.ts";
import { columnHintOf, valueOfType, type ValueType, valueType } from "./value-of-type.ts";

export type AnswerColumns = Readonly<Record<string, ValueType>>;

export const answerColumns = named(valueType);

const properties = {
  columns: v.pipe(answerColumns, v.description("What an answer holds: from column name to type")),
  otherwise: v.optional(
    v.pipe(named(v.unknown()), v.description("The answer that counts once the timeout is over")),
  ),
};

/** The run has the answer before the operator begins, so that waiting for it holds nothing. */
export function answeredAsk(answer: () => Variables): OperatorDefinition<typeof properties> {
  return defineOperator({
    type: "ask",
    description: "Asks a question about its rows, and passes them on with the answer's columns",
    ports: { input: "dependee" },
    properties,
    blocking: true,
    check: askProblems,
    open: ({ columns }, { tables }) => ({
      finish: () =>
        tables.get("input")?.batches.map((batch) => {
          const added = Object.entries(columns).map(([name, type]) => {
            const cells = Array.from({ length: batch.numRows }, () => answer()[name]);
            try {
              return columnOf(cells, columnHintOf(type));
            } catch (error) {
              throw inColumn(name, error);
            }
          });
          return withColumns(batch, Object.keys(columns), added);
        }),
    }),
  });
}

export const ask = answeredAsk(() => ({}));

export function askProblems({
  columns,
  otherwise,
}: {
  columns: AnswerColumns;
  otherwise?: unknown;
}): string[] {
  if (Object.keys(columns).length === 0) return [`"columns" must name what an answer holds`];
  try {
    if (otherwise !== undefined) readAnswer(columns, otherwise);
    return [];
  } catch (error) {
    return [`"otherwise": ${(error as Error).message}`];
  }
}

/** The answer with each value as its type has it, or a `TypeError`. */
export function readAnswer(columns: AnswerColumns, given: unknown): Variables {
  const names = Object.keys(columns);
  if (!isRecord(given))
    throw new TypeError(`an answer must be an object with the keys ${JSON.stringify(names)}`);
  const unknown = Object.keys(given).find((name) => !names.includes(name));
  if (unknown !== undefined)
    throw new TypeError(
      `the answer has the unknown key ${JSON.stringify(unknown)}${suggest(unknown, names)}`,
    );
  return Object.fromEntries(
    Object.entries(columns).map(([name, type]) => {
      if (!Object.hasOwn(given, name)) throw new TypeError(`the answer lacks ${JSON.stringify(name)}`);
      try {
        return [name, valueOfType(type, given[name])];
      } catch (cause) {
        throw new TypeError(`the answer's ${JSON.stringify(name)}: ${(cause as Error).message}`, { cause });
      }
    }),
  );
}
