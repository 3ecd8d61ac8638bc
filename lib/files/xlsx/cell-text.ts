/** Gathers the value of a cell or of a shared text: its runs, without the reading aids of Japanese. */
export class CellText {
  /** False for a formula that was never calculated. */
  hasValue = false;
  #text = "";
  #isValue = false;
  #isAid = false;

  open(name: string): void {
    if (name === "rPh") this.#isAid = true;
    this.#isValue = (name === "v" || name === "t") && !this.#isAid;
    this.hasValue ||= this.#isValue;
  }

  add(text: string): void {
    if (this.#isValue) this.#text += text;
  }

  close(name: string): void {
    if (name === "rPh") this.#isAid = false;
    this.#isValue = false;
  }

  /** What XML cannot hold is written like _x000D_. */
  take(): string {
    const text = this.#text;
    this.#text = "";
    this.hasValue = false;
    return text.includes("_x")
      ? text.replace(/_x([\da-fA-F]{4})_/g, (_, code: string) => String.fromCharCode(parseInt(code, 16)))
      : text;
  }
}
