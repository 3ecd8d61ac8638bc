// The child of measure-apart.ts.
import { benchmarks } from "../benchmarks.ts";
import type { Settings } from "./row.ts";

const [name, settings] = process.argv.slice(2) as [string, string];
const { measure } = await benchmarks[name]!();
const rows = await measure(JSON.parse(settings) as Settings);
// A peer may leave a timer behind.
process.send!(rows, () => process.exit());
