/** `1 row`, `12,000 rows`. Grouped by hand, since Intl is slow to load. */
export function counted(count: number, noun: string): string {
  return `${String(count).replace(/\B(?=(\d{3})+$)/g, ",")} ${noun}${count === 1 ? "" : "s"}`;
}
