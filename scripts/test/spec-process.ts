// The process of one spec: imports the whole file, and only then runs its tests.
import { register } from "node:module";
import { pathToFileURL } from "node:url";
import { report } from "./report.ts";

// uvu's own command sets these, to keep it from starting on a timer.
Object.assign(globalThis, { UVU_DEFER: true, UVU_QUEUE: [[null]] });
const { exec } = await import("./watched-uvu.ts");
register("./resolve.ts", import.meta.url);

// The spec sees the arguments that it would see if it were run directly.
process.argv.splice(1, 1);
await import(pathToFileURL(process.argv[1] ?? "").href);
report({ type: "imported" });
await exec();
report({ type: "finished" });
