export interface ViewerOptions {
  /** On 127.0.0.1. By default, any that is free. */
  readonly port?: number | undefined;
  /** The most megabytes that the compressed history may take. Past that, its middle is dropped. */
  readonly historyMegabytes?: number | undefined;
  /** Takes the page's URL. By default it is printed to standard error. */
  readonly announce?: ((url: string) => void) | undefined;
}

export function announceOnStandardError(url: string): void {
  console.error(`Inspector: ${url}`);
}

export function checkPort(port = 0): number {
  if (Number.isInteger(port) && port >= 0 && port <= 65_535) return port;
  throw new RangeError(`The inspector's port must be a whole number from 0 to 65535, not ${String(port)}`);
}

export function historyBudget(megabytes: number): number {
  if (typeof megabytes !== "number" || !(megabytes > 0)) {
    throw new RangeError(`"historyMegabytes" must be a number above 0, not ${String(megabytes)}`);
  }
  return megabytes * 2 ** 20;
}
