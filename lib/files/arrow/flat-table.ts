import { viewOf } from "../../tables/column-layout.ts";

/** A FlatBuffers table, whose fields go by position. Unlike that library, it throws where it would read past the end. */
export class FlatTable {
  private constructor(
    readonly view: DataView,
    private readonly at: number,
  ) {}

  static root(bytes: Uint8Array): FlatTable {
    return new FlatTable(viewOf(bytes), viewOf(bytes).getUint32(0, true));
  }

  byte(field: number): number {
    const at = this.#place(field);
    return at && this.view.getUint8(at);
  }

  short(field: number): number {
    const at = this.#place(field);
    return at && this.view.getInt16(at, true);
  }

  table(field: number): FlatTable {
    return new FlatTable(this.view, this.#follow(this.#place(field)));
  }

  long(field: number): number {
    const at = this.#place(field);
    return at && this.longAt(at);
  }

  longAt(at: number): number {
    return Number(this.view.getBigInt64(at, true));
  }

  tables(field: number): FlatTable[] {
    return this.places(field, 4).map((at) => new FlatTable(this.view, this.#follow(at)));
  }

  /** Where each item of a list is, if they have this size. */
  places(field: number, size: number): number[] {
    const [start, length] = this.#list(field, size);
    return Array.from({ length }, (_, i) => start + size * i);
  }

  text(field: number): string {
    const [start, length] = this.#list(field, 1);
    return new TextDecoder().decode(new Uint8Array(this.view.buffer, this.view.byteOffset + start, length));
  }

  #list(field: number, size: number): [start: number, length: number] {
    const at = this.#place(field);
    if (!at) return [0, 0];
    const [start, length] = [this.#follow(at) + 4, this.view.getUint32(this.#follow(at), true)];
    if (start + length * size > this.view.byteLength)
      throw new RangeError("a list is longer than its message");
    return [start, length];
  }

  /** 0 for a field that is left out. */
  #place(field: number): number {
    const index = this.at - this.view.getInt32(this.at, true);
    const entry = 4 + 2 * field;
    const offset = entry < this.view.getUint16(index, true) ? this.view.getUint16(index + entry, true) : 0;
    return offset && this.at + offset;
  }

  #follow(at: number): number {
    return at + this.view.getUint32(at, true);
  }
}
