// Programs outside npm that some suites need. They are looked for on PATH and nowhere else.
import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { delimiter, resolve } from "node:path";
import type { Test } from "uvu";

const python = (...modules: string[]) => ({
  description: `Python with ${modules.join(" and ")}`,
  commands: ["python3", "python"],
  // Finding a module takes milliseconds, importing pandas a second.
  probe: ["-c", `import importlib.util as u; assert all(map(u.find_spec, ${JSON.stringify(modules)}))`],
});

const programs = {
  chromium: {
    description: "Chromium",
    commands: ["chromium-headless-shell", "chromium", "chromium-browser", "google-chrome"],
    probe: ["--version"],
  },
  python: python("pandas", "pyarrow"),
  pyiceberg: python("pyiceberg", "pyarrow"),
  temporal: { description: "temporal", commands: ["temporal"], probe: ["--version"] },
  minio: { description: "minio", commands: ["minio"], probe: ["--version"] },
  postgres: { description: "Postgres's initdb", commands: ["initdb"], probe: ["--version"] },
};

export type ProgramName = keyof typeof programs;

/** The full path of the first one on PATH that works. */
export function findProgram(name: ProgramName): string | undefined {
  const { commands, probe } = programs[name];
  return (process.env.PATH ?? "")
    .split(delimiter)
    .flatMap((folder) => commands.map((command) => resolve(folder, command)))
    .find((path) => existsSync(path) && spawnSync(path, probe, { stdio: "ignore" }).status === 0);
}

/**
 * Gives a suite the paths of the programs it needs. When one is absent, the suite that comes back skips
 * every test, says why, and runs no hook; the paths are then empty, so use them only in tests and hooks.
 *
 *     const { test, paths } = withPrograms(suite("pandas"), ["python"]);
 *     test("...", () => run(workflow, { python: { executable: paths.python } }));
 *     test.run();
 */
export function withPrograms<Context, Name extends ProgramName>(
  test: Test<Context>,
  names: readonly Name[],
): { test: Test<Context>; paths: Record<Name, string> } {
  const paths = Object.fromEntries(names.map((name) => [name, findProgram(name) ?? ""]));
  const absent = names.filter((name) => !paths[name]).map((name) => programs[name].description);
  return {
    test: absent.length === 0 ? test : skipping(test, `needs ${absent.join(", ")} on PATH`),
    paths: paths as Record<Name, string>,
  };
}

const ignore = () => {};

function skipping<Context>(test: Test<Context>, reason: string): Test<Context> {
  const skip = (title = "") => {
    console.log(`skipped: ${title} (${reason})`);
    test.skip(`${title} (${reason})`);
  };
  const hook = Object.assign(() => {}, { each: ignore });
  return Object.assign(skip, { only: skip, skip, before: hook, after: hook, run: () => test.run() });
}
