import { makeData, TimeMillisecond, TimeSecond } from "apache-arrow";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { widenColumn } from "../../../lib/tables/casting/widen-column.ts";

test("a time never keeps its count in another unit", () => {
  const times = makeData({ type: new TimeMillisecond(), data: new Int32Array([1000]) });
  assert.throws(() => widenColumn(times, new TimeSecond()), /do not fit/);
});

test.run();
