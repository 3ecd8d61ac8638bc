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

  *tables(field: number): Generator<FlatTable> {
    const [start, length] = this.#list(field);
    for (let i = 0; i < length; i++) yield new FlatTable(this.view, this.#follow(start + 4 * i));
  }

  text(field: number): string {
    const [start, length] = this.#list(field);
    return new TextDecoder().decode(new Uint8Array(this.view.buffer, this.view.byteOffset + start, length));
  }

  #list(field: number): [start: number, length: number] {
    const at = this.#place(field);
    return at ? [this.#follow(at) + 4, this.view.getUint32(this.#follow(at), true)] : [0, 0];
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
