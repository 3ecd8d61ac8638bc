// The process of one spec: imports the whole file, and only then runs its tests. Plain JavaScript, to need no loader.
import { writeSync } from "node:fs";
import { pathToFileURL } from "node:url";

// uvu's own command sets these, to keep it from starting on a timer.
Object.assign(globalThis, { UVU_DEFER: true, UVU_QUEUE: [[null]] });
const { exec } = await import("uvu");

// The spec sees the arguments that it would see if it were run directly.
process.argv.splice(1, 1);
await import(pathToFileURL(process.argv[1] ?? "").href);
writeSync(3, `{"type":"imported"}\n`);
await exec();
writeSync(3, `{"type":"finished"}\n`);
