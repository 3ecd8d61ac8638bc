// Usage: npm run bench -- [--quick | --write] [NAME]...
//   --quick   small sizes and few rounds: shows that the benchmarks work, and says nothing of speed
//   --write   puts the figures in the table and the chart of docs/performance.md
import { loadavg } from "node:os";
import { parseArgs } from "node:util";
import { benchmarks, published } from "./benchmarks.ts";
import { describeMachine } from "./harness/describe-machine.ts";
import { asText } from "./harness/format-rows.ts";
import { measureApart } from "./harness/measure-apart.ts";
import { publish } from "./harness/publish.ts";
import { isMet, type Row } from "./harness/row.ts";

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { quick: { type: "boolean", default: false }, write: { type: "boolean", default: false } },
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
for (const name of positionals.length > 0 ? positionals : published) {
  console.log(`\n== ${name}, at a load of ${loadavg()[0]?.toFixed(1)}`);
  const measured = await measureApart(name, { quick: values.quick });
  if (measured) {
    console.log(asText(measured));
    rows.push(...measured);
    if (values.write) await publish(name, { machine, rows: measured });
  } else {
    console.log("FAILED");
    process.exitCode = 1;
  }
}

const verdicts = rows.flatMap((row) => isMet(row) ?? []);
console.log(`\n${verdicts.filter(Boolean).length} of ${verdicts.length} targets met`);
