import type { ByteSource } from "../byte-source.ts";
import { getBuiltinModule } from "../file-system.ts";
import { heedCancel } from "../text/chunks-of.ts";
import type { Sheet, SheetReply, SheetRequest } from "./sheet.ts";

/**
 * The library parses a whole workbook in one go, needs forty times its unpacked size, and reads some dates in the
 * local time zone. A process of its own can be stopped, gives the memory back, and can live in UTC.
 */
export async function loadSheet(source: ByteSource, sheet: SheetRequest["sheet"]): Promise<Sheet> {
  const request: SheetRequest = { bytes: await source.read(0, source.byteLength), sheet };
  const isSource = import.meta.url.endsWith(".ts");
  // Written into the URL, the name would make a browser's bundler take the program along.
  const program = `./serve-sheet.${isSource ? "ts" : "js"}`;
  const child = getBuiltinModule("node:child_process").fork(new URL(program, import.meta.url), {
    execArgv: ["--max-old-space-size=4096", ...(isSource ? ["--import", import.meta.resolve("tsx")] : [])],
    env: { ...process.env, TZ: "UTC", NODE_OPTIONS: "" },
    serialization: "advanced",
    stdio: ["ignore", "ignore", "ignore", "ipc"],
  });
  let timer;
  try {
    const reply = await new Promise<SheetReply>((resolve, reject) => {
      timer = setInterval(() => void heedCancel(source).catch(reject), 50);
      child.once("message", resolve).on("error", reject);
      child.once("close", (code, signal) => {
        const cause = signal ? "for lack of memory, it seems. Save the sheet as CSV" : `with status ${code}`;
        reject(new Error(`the process that opens workbooks ended ${cause}.`));
      });
      child.send(request);
    });
    if ("error" in reply) throw new Error(reply.error);
    return reply;
  } finally {
    clearInterval(timer);
    child.kill("SIGKILL");
  }
}
