import { loopEnd } from "./loop-end.ts";
import { loopStart } from "./loop-start.ts";
import type { Definition } from "./define-operator.ts";
import { aggregate } from "./aggregate.ts";
import { cast } from "./cast.ts";
import { distinct } from "./distinct.ts";
import { files } from "./files/files.ts";
import { filter } from "./filter.ts";
import { input } from "./input.ts";
import { join } from "./join.ts";
import { limit } from "./limit.ts";
import { map } from "./map.ts";
import { range } from "./range.ts";
import { read } from "./files/read.ts";
import { script } from "./script.ts";
import { select } from "./select.ts";
import { sort } from "./sort.ts";
import { sql } from "./sql/sql.ts";
import { text } from "./text.ts";
import { texeraOperators } from "./texera/operators.ts";
import { union } from "./union.ts";
import { values } from "./values.ts";
import { write } from "./files/write.ts";
import { ask } from "./ask.ts";
import { failures } from "./failures.ts";

export const builtIn: readonly Definition[] = [
  values,
  input,
  text,
  range,
  files,
  read,
  write,
  filter,
  map,
  script,
  sql,
  select,
  cast,
  union,
  join,
  aggregate,
  sort,
  limit,
  distinct,
  loopStart,
  loopEnd,
  ...texeraOperators,
  failures,
  ask,
];

/** No custom operator may have one of these types. It wins over any other, so adding a type breaks no program. */
export const reservedTypes: ReadonlySet<string> = new Set(
  `values text range read write filter map script udf select cast flatten union join aggregate sort limit distinct
   loopStart loopEnd`.split(/\s+/),
);
