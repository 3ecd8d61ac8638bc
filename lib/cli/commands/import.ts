import { writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import { type Command, type Flag, UsageError } from "../command.ts";
import { texeraFlags } from "../flags/texera.ts";
import { formatWorkflow } from "../format/format-workflow.ts";
import { terminal } from "../terminal.ts";

const out: Flag = {
  name: "out",
  value: "FILE",
  help: "Write the workflow to this new file, with paths relative to it",
};

export const importExport: Command = {
  name: "import",
  operand: "FILE",
  help: "Turn an export from Apache Texera into a workflow",
  flags: [out, ...texeraFlags],

  async execute(args) {
    const { loadWorkflow } = await import("../../files/load-workflow.ts");
    const { fileError } = await import("../../files/file-error.ts");
    const { convertExport } = await import("../convert-export.ts");
    const { workflow: exported } = await loadWorkflow(args.operand);
    const [target] = args.flags.get(out.name) ?? [];
    const text = formatWorkflow(convertExport(exported, args, target && dirname(target)));
    if (target === undefined) return void terminal.out(text);
    // A file that is there may hold the user's edits.
    await writeFile(target, text, { flag: "wx" }).catch((error: NodeJS.ErrnoException) => {
      if (error.code === "EEXIST") throw new UsageError(`"${target}" exists already, and is not replaced`);
      throw fileError(
        "write",
        target,
        error.code === "ENOENT" ? new Error("its folder does not exist") : error,
      );
    });
  },
};
