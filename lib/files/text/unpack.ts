import { getBuiltinModule } from "../file-system.ts";

const alwaysAllowed = 2 ** 28;
const greatestRatio = 100;

/** Tables pack to a fifth or a twentieth. A small file that fills the memory packs to a thousandth. */
export function checkUnpackedSize(unpacked: number, packed: number, advice = "Unpack it first"): void {
  if (unpacked <= Math.max(alwaysAllowed, greatestRatio * packed)) return;
  throw new Error(
    `it unpacks to more than ${alwaysAllowed / 2 ** 20} MiB and ${greatestRatio} times its size, which is the limit. ${advice}.`,
  );
}

export async function* gunzip(
  packed: AsyncIterable<Uint8Array>,
  chunkSize: number,
): AsyncGenerator<Uint8Array, void> {
  const { pipeline } = getBuiltinModule("node:stream");
  const { createGunzip } = getBuiltinModule("node:zlib");
  try {
    // A failure on either side also ends the iteration, so the callback has nothing to do.
    for await (const chunk of pipeline(packed, createGunzip({ chunkSize }), () => {})) {
      const { buffer, byteOffset, length } = chunk as Uint8Array;
      // Functions that see one class of array stay fast, and a Buffer is another.
      yield new Uint8Array(buffer, byteOffset, length);
    }
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    if (!String(code).startsWith("Z_")) throw error;
    throw new Error(`its gzip data is damaged or cut short (${message}).`, { cause: error });
  }
}
