// A file of text, gzipped if its name ends in `.gz`, that can be read to its end whenever its writer is killed.
import {
  closeSync,
  fchmodSync,
  fstatSync,
  ftruncateSync,
  openSync,
  readSync,
  realpathSync,
  renameSync,
  rmSync,
  writeSync,
} from "node:fs";
import { gzipSync } from "node:zlib";

/** The most bytes in a stored block of deflate, and so in what is compressed at once. */
const BLOCK = 0xffff;
const OWNER_ONLY = 0o600;
const GZIP_HEADER = Buffer.from([0x1f, 0x8b, 8, 0, 0, 0, 0, 0, 0, 0xff]);

export class TextFile {
  /** A pipe or a device can only be added to. */
  readonly isRegular: boolean;
  readonly #path: string;
  readonly #isZipped: boolean;
  #descriptor: number;
  #size = 0;
  /**
   * Compressing each small piece would be slow, and gain nothing. So the latest pieces stand in the file as they
   * are, in an unfinished gzip member that begins at `from`, until there are enough to replace with a real one.
   */
  #loose: { from: number; pieces: Buffer[] } | undefined;
  #looseBytes = 0;

  constructor(path: string) {
    this.#descriptor = openSync(path, "w", OWNER_ONLY);
    this.isRegular = fstatSync(this.#descriptor).isFile();
    try {
      if (this.isRegular) fchmodSync(this.#descriptor, OWNER_ONLY);
    } catch {
      // It is another user's file, or on a disk that has no modes.
    }
    this.#path = this.isRegular ? realpathSync(path) : path;
    this.#isZipped = /\.gz$/i.test(path);
  }

  append(text: string): void {
    const bytes = Buffer.from(text);
    if (!this.#isZipped) return this.#write(bytes);
    const { pieces } = (this.#loose ??= { from: this.#size, pieces: [] });
    pieces.push(bytes);
    this.#looseBytes += bytes.length;
    if (this.#looseBytes > BLOCK || !this.isRegular) return void this.mark();
    const block = Buffer.alloc(5);
    block.writeUInt16LE(bytes.length, 1);
    block.writeUInt16LE(BLOCK - bytes.length, 3);
    this.#write(Buffer.concat(pieces.length === 1 ? [GZIP_HEADER, block, bytes] : [block, bytes]));
  }

  /** Gives a place at which the file can be cut. */
  mark(): number {
    if (!this.#loose) return this.#size;
    const { from, pieces } = this.#loose;
    const member = gzipSync(Buffer.concat(pieces), { level: 3 });
    [this.#loose, this.#looseBytes] = [undefined, 0];
    if (this.isRegular) ftruncateSync(this.#descriptor, (this.#size = from));
    this.#write(member);
    return this.#size;
  }

  /** Puts text in place of what lies between two marks. Gives how far the later marks have moved. */
  replace(from: number, to: number, text: string): number {
    const [old, end] = [this.#descriptor, this.mark()];
    const temporary = `${this.#path}.${process.pid}.tmp`;
    const source = openSync(this.#path, "r");
    try {
      this.#descriptor = openSync(temporary, "w", fstatSync(old).mode);
      closeSync(old);
      this.#size = 0;
      this.#copy(source, 0, from);
      this.append(text);
      const moved = this.mark() - to;
      this.#copy(source, to, end);
      renameSync(temporary, this.#path);
      return moved;
    } finally {
      closeSync(source);
      rmSync(temporary, { force: true });
    }
  }

  close(): void {
    closeSync(this.#descriptor);
  }

  #copy(source: number, from: number, to: number): void {
    const buffer = Buffer.allocUnsafe(1 << 20);
    for (let at = from; at < to;) {
      const read = readSync(source, buffer, 0, Math.min(buffer.length, to - at), at);
      if (read === 0) throw new Error("something else has shortened it");
      this.#write(buffer.subarray(0, read));
      at += read;
    }
  }

  #write(bytes: Buffer): void {
    for (let done = 0; done < bytes.length;) {
      const written = writeSync(
        this.#descriptor,
        bytes,
        done,
        bytes.length - done,
        this.isRegular ? this.#size : null,
      );
      done += written;
      this.#size += written;
    }
  }
}
