import { test } from "uvu";
import * as assert from "uvu/assert";
import { run, type Workflow } from "../../lib/index.ts";
import { memoryFiles, storeOn } from "./memory-files.ts";

const DRAW = "import random\noutput = [*table.to_dict('records'), {'n': random.randrange(1000)}]";

test("Python's seeded generator goes on where it was, with no Python loop under way", async () => {
  let [iteration, failsAt] = [0, 0];
  const workflow: Workflow = {
    operators: {
      one: { type: "range", count: 1 },
      seed: { type: "script", input: "one", code: "import random\nrandom.seed(1)\noutput = {'n': 0}" },
      start: { type: "loopStart", input: "seed", each: { times: 3 }, language: "javascript" },
      draw: { type: "script", input: "start", code: DRAW },
      stumble: { type: "filter", input: "draw", where: ({ row }) => row.n > 0 && goOn() },
      end: { type: "loopEnd", input: "stumble", language: "javascript" },
    },
  };
  function goOn(): boolean {
    if (++iteration === failsAt) throw new Error("stumbled");
    return true;
  }
  for (const at of [1, 2, 3]) {
    [iteration, failsAt] = [0, at];
    const disk = new Map();
    const attempt = () => run(workflow, { store: storeOn(memoryFiles(disk), { commitEvery: 0 }) });
    assert.match(await attempt().then(String, String), "stumbled");
    const { outputs } = await attempt();
    assert.equal([...outputs["end"]!.getChild("n")!], [137, 582, 867]);
  }
});

test.run();
