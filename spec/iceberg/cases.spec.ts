import { suite } from "uvu";
import { icebergStore } from "../../lib/iceberg/index.ts";
import { run } from "../../lib/index.ts";
import { testCases } from "../support/cases.ts";
import { temporaryFolder } from "../support/temporary-folder.ts";
import { afterPowerCut, type Disk, memoryFiles, storeOn } from "./memory-files.ts";

const onDisk = suite("the cases, in a folder");
testCases(onDisk, (workflow) => run(workflow, { store: icebergStore(temporaryFolder()) }));
onDisk.run();

const resumed = suite("the cases, pipelined and resumed halfway");
testCases(resumed, async (workflow) => {
  const disk: Disk = new Map();
  const cuts: Disk[] = [];
  const files = memoryFiles(disk, (path) => path.startsWith("commits/") && cuts.push(afterPowerCut(disk)));
  await run(workflow, { mode: "pipelined", store: storeOn(files, { bufferBytes: 0 }) });
  return run(workflow, { mode: "pipelined", store: storeOn(memoryFiles(cuts[cuts.length >> 1])) });
});
resumed.run();
