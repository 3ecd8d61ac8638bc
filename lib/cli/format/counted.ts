/** `12,000`. By hand, since Intl is slow to load. */
export function grouped(count: number): string {
  return String(count).replace(/\B(?=(\d{3})+$)/g, ",");
}

/** `1 row`, `12,000 rows`. */
export function counted(count: number, noun: string): string {
  return `${grouped(count)} ${noun}${count === 1 ? "" : "s"}`;
}

/** A cost, without the noise that adding floats leaves. */
export function amount(cost: number): string {
  return String(Number(cost.toPrecision(10))).replace(/^\d+/, (whole) => grouped(Number(whole)));
}
