import { grown } from "./grown.ts";

const encoder = new TextEncoder();

/** Gathers UTF-8. */
export class ByteWriter {
  bytes = new Uint8Array(256);
  size = 0;

  /** Gives `bytes`, with room for that many more. */
  reserve(count: number): Uint8Array {
    if (this.size + count > this.bytes.length) this.bytes = grown(this.bytes, this.size + count);
    return this.bytes;
  }

  byte(byte: number): void {
    this.reserve(1)[this.size++] = byte;
  }

  text(text: string): void {
    const bytes = this.reserve(3 * text.length);
    const { size } = this;
    // For a short text in ASCII, a call to the encoder costs more than copying it.
    let at = 0;
    if (text.length < 48)
      for (let unit; at < text.length && (unit = text.charCodeAt(at)) < 128; at++) bytes[size + at] = unit;
    this.size += at === text.length ? at : encoder.encodeInto(text, bytes.subarray(size)).written;
  }

  /** An integer from 0 to 2^32 - 1, with leading zeros up to `least` digits. */
  digits(integer: number, least = 1): void {
    let count = 1;
    for (let bound = 10; bound <= integer; bound *= 10) count++;
    count = Math.max(count, least);
    const bytes = this.reserve(count);
    for (let at = this.size + count - 1, rest = integer >>> 0; at >= this.size; at--) {
      const next = (rest / 10) >>> 0;
      bytes[at] = 48 + rest - 10 * next;
      rest = next;
    }
    this.size += count;
  }

  take(): Uint8Array {
    const bytes = this.bytes.slice(0, this.size);
    this.size = 0;
    return bytes;
  }
}
