import * as v from "valibot";
import { blankOr, count, ExportError, listOf, name, oneOf, orVariable } from "../fields.ts";
import { translation } from "../translation.ts";

const predicate = v.object({
  attribute: name,
  condition: v.picklist(["=", "!=", ">", ">=", "<", "<=", "is null", "is not null"]),
  value: v.nullish(v.union([v.string(), v.number(), v.bigint(), v.boolean()])),
});

export const filter = translation({ predicates: listOf(predicate) }, ({ predicates }, { input, warn }) => {
  if (predicates.length === 0) warn("it has no predicates, so it keeps no rows.");
  const any = predicates.map(({ attribute, condition, value }, at) => {
    if (condition.startsWith("is")) return [attribute, condition];
    if (value === null || value === undefined) throw new ExportError(`"predicates.${at}.value" is missing`);
    return [attribute, condition, String(value)];
  });
  return [{ type: "filter", input: input(), where: { any } }];
});

export const limit = translation({ limit: orVariable(count) }, (properties, { input }) => [
  { type: "limit", input: input(), count: properties.limit },
]);

export const distinct = translation({}, (_, { input }) => [{ type: "distinct", input: input() }]);

export const union = translation({}, (_, { inputs, operator }) => {
  // Older files give it a port for each input.
  const linked = operator.inputs.flatMap(({ links }, port) => (links.length > 0 ? inputs(port) : []));
  return [{ type: "union", input: linked.length > 0 ? linked : inputs() }];
});

export const sort = translation(
  { attributes: listOf(v.object({ attribute: name, sortPreference: oneOf({ asc: false, desc: true }) })) },
  ({ attributes }, { input }) => {
    if (attributes.length === 0) throw new ExportError('"attributes" is empty');
    const by = attributes.map(({ attribute: column, sortPreference: descending }) =>
      descending ? { column, descending } : column,
    );
    return [{ type: "sort", input: input(), by }];
  },
);

export const chart = translation({}, (_, { input, warn }) => {
  warn("it is not drawn. The table that it shows is an output.");
  return [{ type: "limit", input: input(), count: null }];
});

export const cartesianProduct = translation({}, (_, { input }) => [
  { type: "product", left: input(0), right: input(1) },
]);

export const hashJoin = translation(
  {
    buildAttributeName: name,
    probeAttributeName: name,
    joinType: blankOr(
      oneOf({ inner: "inner", "left outer": "left", "right outer": "right", "full outer": "full" }),
      "inner",
    ),
  },
  ({ buildAttributeName: build, probeAttributeName: probe, joinType }, { input }) => [
    {
      type: "join",
      left: input(0),
      right: input(1),
      ...(build === probe ? { on: build } : { on: { [build]: probe }, rightKeys: false }),
      how: joinType,
      nullsMatch: true,
      suffix: "#@{n}",
    },
  ],
);
