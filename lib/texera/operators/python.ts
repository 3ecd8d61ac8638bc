import * as v from "valibot";
import { topologicalOrder } from "../../workflow/topological-order.ts";
import { blankOr, ExportError, listOf, name, oneOf, TYPES } from "../fields.ts";
import { linksInto } from "../read-export.ts";
import { translation } from "../translation.ts";

const code = v.pipe(v.string(), v.nonEmpty("Expected Python but received empty text"));

const columns = listOf(
  v.pipe(
    v.object({ attributeName: name, attributeType: oneOf(TYPES) }),
    v.transform(({ attributeName, attributeType }) => [attributeName, attributeType]),
  ),
);

/** What a source reads. */
const NO_ROWS = { type: "values", rows: [] };

const udf = { code, retainInputColumns: blankOr(v.boolean(), false), outputColumns: columns };

export const pythonUdf = translation(
  udf,
  ({ code, retainInputColumns: keepColumns, outputColumns: columns }, { operator, input, add }) => {
    const all = [...operator.inputs.keys()];
    const ports = topologicalOrder(all, (port) => operator.inputs[port]!.dependencies);
    if (ports.length < all.length)
      throw new ExportError("its input ports wait for each other, or for a missing one");
    const isSource =
      all.length === 0 || (code.includes("UDFSourceOperator") && linksInto(operator).length === 0);
    if (isSource) return [{ type: "udf", input: add(NO_ROWS), code, keepColumns: false, columns }];
    const inputs =
      ports.length === 1 ? { input: input() } : { input: ports.map((port) => input(port)), ports };
    return [{ type: "udf", ...inputs, code, keepColumns, columns }];
  },
);

export const dualInputUdf = translation(
  udf,
  ({ code, retainInputColumns, outputColumns: columns }, { input }) => [
    {
      type: "udf",
      input: [input(0), input(1)],
      ports: [0, 1],
      code,
      keepColumns: retainInputColumns && 1,
      columns,
    },
  ],
);

export const pythonUdfSource = translation({ code, columns }, (properties, { add }) => [
  { type: "udf", input: add(NO_ROWS), ...properties, keepColumns: false },
]);
