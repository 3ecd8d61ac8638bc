// Three rows of each Arrow type. The middle row is null.
import * as arrow from "apache-arrow";
import { buildData, type Stored } from "../../lib/files/build-data.ts";
import { decimalOf, INT32, listOf, mapOf, structOf, TEXT } from "../../lib/tables/column-types.ts";
import { batchFromColumns } from "../../lib/tables/with-columns.ts";

const column = (type: arrow.DataType, first: Stored, last: Stored) => buildData(type, [first, null, last]);
const vector = (type: arrow.DataType, first: unknown, last: unknown) =>
  arrow.vectorFromArray([first, null, last], type).data[0]!;

const columns = {
  nothing: column(new arrow.Null(), null, null),
  bool: column(new arrow.Bool(), true, false),
  int8: column(new arrow.Int8(), -128, 127),
  uint16: column(new arrow.Uint16(), 0, 65_535),
  int32: column(INT32, -1, 2),
  uint32: column(new arrow.Uint32(), 0, 2 ** 32 - 1),
  int64: column(new arrow.Int64(), -(2n ** 63n), 2n ** 53n + 1n),
  uint64: column(new arrow.Uint64(), 0n, 2n ** 64n - 1n),
  half: vector(new arrow.Float16(), 1.5, -0.25),
  single: column(new arrow.Float32(), 1.5, Infinity),
  double: column(new arrow.Float64(), -0, NaN),
  decimal: column(decimalOf(5, 2), 1990n, -1n),
  wide: column(decimalOf(50, 2), 10n ** 45n, -5n),
  narrow: column(new arrow.Decimal(1, 10, 256), 15n, -5n),
  hundreds: column(new arrow.Decimal(-2, 5, 128), 15n, -5n),
  text: column(TEXT, "é😀", ""),
  binary: column(new arrow.Binary(), Uint8Array.of(0, 255), Uint8Array.of()),
  fixed: column(new arrow.FixedSizeBinary(2), Uint8Array.of(1, 2), Uint8Array.of(3, 4)),
  day: column(new arrow.DateDay(), -1, 20_000),
  date64: column(new arrow.DateMillisecond(), 0n, 86_400_000n),
  seconds: column(new arrow.TimeSecond(), 0, 86_399),
  millis: column(new arrow.TimestampMillisecond("Europe/Oslo"), -1n, 1_700_000_000_123n),
  round: column(new arrow.TimestampNanosecond(), 1000n, -2000n),
  nanos: column(new arrow.TimestampNanosecond(), 1n, -1n),
  duration: column(new arrow.DurationMillisecond(), 1n, -1n),
  interval: vector(new arrow.IntervalDayTime(), Int32Array.of(1, 2), Int32Array.of(3, 4)),
  list: column(listOf(new arrow.Uint8()), [1, null], []),
  pair: vector(new arrow.FixedSizeList(2, new arrow.Field("item", INT32, true)), [1, 2], [3, 4]),
  struct: column(structOf(["x", "tags"], [new arrow.Int16(), listOf(TEXT)]), [1, ["a"]], [null, null]),
  bare: column(structOf([], []), [], []),
  map: column(mapOf(TEXT, new arrow.Uint32()), [["k", 1]], []),
};

export const everyType = batchFromColumns(Object.keys(columns), Object.values(columns), 3);
