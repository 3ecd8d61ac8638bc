import { createReadStream } from "node:fs";
import { stat } from "node:fs/promises";
import { dirname, resolve } from "node:path";
import { limits } from "../validation/limits.ts";
import { WorkflowError } from "../validation/workflow-error.ts";
import { byteSource } from "./byte-source.ts";
import { fileError } from "./file-error.ts";
import { JsonParser } from "./json/json-parser.ts";
import { noteFloats } from "./json/note-floats.ts";
import { plainJson } from "./json/plain-json.ts";
import { decodeText, encodingOf } from "./text/decode-text.ts";

/** Reads a workflow file, without validating it. `directory` is what its paths are relative to. */
export async function loadWorkflow(path: string): Promise<{ workflow: unknown; directory: string }> {
  try {
    const source = byteSource(await readWithinLimit(path));
    let text = "";
    for await (const chunk of decodeText(source, await encodingOf(source), "Save it as UTF-8.")) {
      text += chunk;
      if (text.length > limits.workflowFileBytes) throw tooLarge();
    }
    const parser = new JsonParser();
    parser.feed(text, true);
    if (parser.peek() === "") throw new Error("it is empty");
    const workflow = plainJson(noteFloats(parser.value()));
    if (parser.peek() !== "") throw parser.unexpected("the end of the file");
    return { workflow, directory: dirname(resolve(path)) };
  } catch (error) {
    throw new WorkflowError([{ message: fileError("read", path, error).message }]);
  }
}

async function readWithinLimit(path: string): Promise<Uint8Array> {
  const limit = limits.workflowFileBytes;
  // A pipe tells no size, so the reading is bounded too.
  if ((await stat(path)).size <= limit) {
    const chunks: Buffer[] = [];
    for await (const chunk of createReadStream(path, { end: limit })) chunks.push(chunk as Buffer);
    const bytes = Buffer.concat(chunks);
    if (bytes.length <= limit) return bytes;
  }
  throw tooLarge();
}

function tooLarge(): Error {
  return new Error(
    `it is larger than the limit of ${limits.workflowFileBytes / 2 ** 20} MiB for a workflow file. Keep data in a file of its own, for "read".`,
  );
}
