import { open } from "node:fs/promises";
import { pipeline, type Readable } from "node:stream";
import { constants, createGunzip } from "node:zlib";
import { isGzip } from "./trace-file.ts";

const LONGEST_LINE = 1 << 26;
const NEWLINE = 10;

/** The lines of a file, gzipped or not, some at a time. The last is what follows the last line break. */
export async function* readLines(path: string): AsyncGenerator<Buffer[]> {
  const file = await open(path);
  try {
    const { buffer: start } = await file.read(Buffer.alloc(2), 0, 2, 0);
    if (start.includes(0xff) && start.includes(0xfe)) throw new Error("it is UTF-16, and a trace is UTF-8");
    let stream: Readable = file.createReadStream({ start: 0, autoClose: false });
    // This flush mode takes a file that is cut short for one that ends there.
    if (isGzip(start))
      stream = pipeline(stream, createGunzip({ finishFlush: constants.Z_SYNC_FLUSH }), () => {});

    let rest: Buffer[] = [];
    let restLength = 0;
    for await (const chunk of stream as AsyncIterable<Buffer>) {
      const lines: Buffer[] = [];
      let from = 0;
      for (let to = chunk.indexOf(NEWLINE); to >= 0; from = to + 1, to = chunk.indexOf(NEWLINE, from)) {
        const line = chunk.subarray(from, to);
        lines.push(restLength === 0 ? line : Buffer.concat([...rest, line]));
        [rest, restLength] = [[], 0];
      }
      rest.push(chunk.subarray(from));
      restLength += chunk.length - from;
      if (restLength > LONGEST_LINE) throw new Error("it has a line of more than 64 MB, which no trace has");
      yield lines;
    }
    yield [Buffer.concat(rest)];
  } finally {
    await file.close();
  }
}
