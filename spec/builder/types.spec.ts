import { join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { typeCheck } from "./type-check.ts";

test("rows and variables have exactly the expected types, and each mistake is a compile error", () => {
  assert.is(typeCheck(join(import.meta.dirname, "types")), "");
});

test.run();
