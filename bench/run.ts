// Usage: npm run bench -- [--quick] [--write FOLDER] [NAME]...
//   --quick   small sizes and few rounds: shows that the benchmarks work, and says nothing of speed
//   --write   also writes performance-table.md and performance.svg to the folder
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { benchmarks, onlyWhenNamed } from "./benchmarks.ts";
import { describeMachine } from "./harness/describe-machine.ts";
import { drawChart } from "./harness/draw-chart.ts";
import { asMarkdown, asText } from "./harness/format-rows.ts";
import { measureApart } from "./harness/measure-apart.ts";
import { isMet, type Row } from "./harness/row.ts";

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { quick: { type: "boolean", default: false }, write: { type: "string" } },
});

const known = Object.keys(benchmarks);
const unknown = positionals.filter((name) => !known.includes(name));
if (unknown.length > 0) {
  console.error(`There is no benchmark ${unknown.join(" or ")}. The choices are ${known.join(", ")}.`);
  process.exit(2);
}

const machine = describeMachine() + (values.quick ? " Quick run: these figures say nothing of speed." : "");
console.log(`${machine}\nEach figure is a median, with the least and the most in brackets.`);

const rows: Row[] = [];
for (const name of positionals.length > 0 ? positionals : known.filter((it) => !onlyWhenNamed.includes(it))) {
  console.log(`\n== ${name}`);
  const measured = await measureApart(name, { quick: values.quick });
  if (measured) {
    console.log(asText(measured));
    rows.push(...measured);
  } else {
    console.log("FAILED");
    process.exitCode = 1;
  }
}

const verdicts = rows.flatMap((row) => isMet(row) ?? []);
console.log(`\n${verdicts.filter(Boolean).length} of ${verdicts.length} targets met`);

if (values.write !== undefined) {
  mkdirSync(values.write, { recursive: true });
  writeFileSync(join(values.write, "performance-table.md"), `${machine}\n\n${asMarkdown(rows)}\n`);
  writeFileSync(join(values.write, "performance.svg"), drawChart(rows));
}
