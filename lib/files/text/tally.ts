/** How often something was met, and where first. */
export class Tally {
  count = 0;
  line = 0;

  add(line: number, count = 1): void {
    this.count += count;
    this.line ||= line;
  }

  describe(what: string): string {
    return this.count === 1
      ? `1 ${what} (line ${this.line})`
      : `${this.count} ${what}s (the first on line ${this.line})`;
  }
}
