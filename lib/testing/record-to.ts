import type { launch } from "../execution/execution.ts";

interface Recording {
  readonly launch: typeof launch;
  readonly close: () => void;
}

/** The recorder is loaded only for a simulation that is saved. */
export async function recordTo(path: string, title: string): Promise<Recording> {
  const [{ record }, { traceFile }] = await Promise.all([
    import("../inspector/trace/record.ts"),
    import("../inspector/trace/trace-file.ts"),
  ]);
  const { write, close } = traceFile(path, title);
  return { launch: (workflow, options, overrides) => record(write, workflow, options, overrides), close };
}
