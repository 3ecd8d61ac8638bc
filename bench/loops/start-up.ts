// The command on a three-row loop, from the start of its process to the end.
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { type Contender, race } from "../harness/race.ts";
import type { Benchmark } from "../harness/row.ts";

const root = join(import.meta.dirname, "../..");

const snippets = {
  javascript: { output: "table.get(i)", condition: "i < table.numRows" },
  python: { output: "table.iloc[i]", condition: "i < len(table)" },
};

export const measure: Benchmark = async ({ quick }) => {
  const folder = mkdtempSync(join(tmpdir(), "dalsegno-bench-"));
  // The warm-up is the first use, and leaves its snapshot here.
  const options = { cwd: root, env: { ...process.env, XDG_CACHE_HOME: folder }, encoding: "utf8" } as const;
  const node = (...args: string[]): string => execFileSync(process.execPath, args, options);

  function command(language: keyof typeof snippets): Contender {
    const { output, condition } = snippets[language];
    const operators = {
      lines: { type: "text", text: "1\n2\n3" },
      start: { type: "loopStart", input: "lines", initialization: "i = 0", output },
      end: { type: "loopEnd", input: "start", update: "i += 1", condition },
    };
    const file = join(folder, `${language}.json`);
    writeFileSync(file, JSON.stringify({ language, operators }));
    return {
      name: "dalsegno run",
      run() {
        const printed = node("dist/lib/cli/bin.js", "run", file, "--json");
        return () => (JSON.parse(printed) as { outputs: unknown }).outputs;
      },
      expected: { end: [{ line: "1" }, { line: "2" }, { line: "3" }] },
    };
  }

  const script = (name: string, code: string): Contender => ({
    name,
    run() {
      const printed = node("--input-type=module", "--eval", `${code}; console.log("done")`);
      return () => printed;
    },
    expected: "done\n",
  });

  try {
    const { javascript, imports, python, boot } = await race(
      {
        javascript: command("javascript"),
        imports: script(
          "only importing xstate, rxjs and apache-arrow",
          `import "xstate"; import "rxjs"; import "apache-arrow"`,
        ),
        python: command("python"),
        boot: script("a cold Pyodide boot", `import { loadPyodide } from "pyodide"; await loadPyodide()`),
      },
      { rounds: quick ? 1 : 7, unit: "ms" },
    );
    const work = "The command on a three-row loop";
    return [
      { work: `${work}, JavaScript`, subject: javascript, baseline: imports, target: { within: 1.1 } },
      {
        work: `${work}, Python after its first use`,
        subject: python,
        baseline: boot,
        target: { within: 0.5 },
      },
    ];
  } finally {
    rmSync(folder, { recursive: true });
  }
};
