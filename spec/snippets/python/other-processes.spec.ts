import * as assert from "uvu/assert";
import { onCpython } from "./harness.ts";

const { test } = onCpython("other processes");

test("a function that takes rows and seeds can be sent to one, as joblib does", async ({ python }) => {
  const { printed } = await python.variables(`import marshal, subprocess, sys
def work():
    import random, types
    random.seed(1)
    print(types.SimpleNamespace(iloc=random.randrange(1000)).iloc, end="")
worker = "import marshal, sys; eval(marshal.load(sys.stdin.buffer))"
printed = subprocess.check_output([sys.executable, "-c", worker], input=marshal.dumps(work.__code__)).decode()`);
  assert.is(printed, "137");
});

test.run();
