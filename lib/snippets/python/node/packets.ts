// A packet is its size in bytes, the number of its parts, each part's size, and then the parts.
// Every number takes 32 bits, low byte first.

const WORD = 4;

export function encodePacket(parts: readonly Uint8Array[]): Buffer {
  const head = Buffer.allocUnsafe(WORD * (parts.length + 2));
  const size = parts.reduce((bytes, part) => bytes + part.length, head.length);
  [size, parts.length, ...parts.map((part) => part.length)].forEach((n, i) =>
    head.writeUInt32LE(n, WORD * i),
  );
  return Buffer.concat([head, ...parts]);
}

export class PacketReader {
  readonly #deliver: (parts: Buffer[]) => void;
  #chunks: Buffer[] = [];
  #length = 0;
  /** Chunks are joined only once there are this many bytes, so a large packet is copied once. */
  #needed = WORD;

  constructor(deliver: (parts: Buffer[]) => void) {
    this.#deliver = deliver;
  }

  push(chunk: Buffer): void {
    this.#chunks.push(chunk);
    this.#length += chunk.length;
    while (this.#length >= this.#needed) {
      const bytes = this.#chunks.length === 1 ? this.#chunks[0]! : Buffer.concat(this.#chunks);
      const size = bytes.readUInt32LE();
      const isWhole = bytes.length >= size;
      const rest = isWhole ? bytes.subarray(size) : bytes;
      this.#chunks = rest.length > 0 ? [rest] : [];
      this.#length = rest.length;
      this.#needed = isWhole ? WORD : size;
      if (isWhole) this.#deliver(partsOf(bytes));
    }
  }
}

function partsOf(packet: Buffer): Buffer[] {
  const count = packet.readUInt32LE(WORD);
  let at = WORD * (count + 2);
  return Array.from({ length: count }, (_, i) =>
    packet.subarray(at, (at += packet.readUInt32LE(WORD * (i + 2)))),
  );
}
