import { readdirSync } from "node:fs";
import { suite } from "uvu";
import * as assert from "uvu/assert";
import { livingOwner } from "../../lib/iceberg/commits/ownership.ts";
import { localFiles } from "../../lib/iceberg/files/local-files.ts";
import { temporaryFolder } from "../support/temporary-folder.ts";
import { memoryFiles } from "./memory-files.ts";
import { testSharing } from "./sharing.ts";

const test = suite("a shared folder");
testSharing(test, () => ({ location: temporaryFolder() }));

test("an owner on another machine lives while its heartbeat goes on", async () => {
  const files = memoryFiles();
  const beat = (age: number) => {
    const heartbeat = { host: "elsewhere", system: "", pid: 7, started: null, time: Date.now() - age };
    return files.write("owners/owner-o.json", Buffer.from(JSON.stringify(heartbeat)));
  };
  await beat(9700);
  assert.is(await livingOwner(files, "o"), undefined);
  await beat(1000);
  const asked = livingOwner(files, "o");
  await beat(0);
  assert.is(await asked, "process 7 on elsewhere");
});

test("a table's folder goes with its last file", async () => {
  const folder = temporaryFolder();
  await localFiles(folder).write("tables/t/data/f", Uint8Array.of(1));
  await localFiles(folder).remove("tables/t/data/f");
  assert.equal(readdirSync(folder, { recursive: true }), ["tables"]);
});

test.run();
