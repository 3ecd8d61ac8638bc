const format = new Intl.NumberFormat("en-US", { maximumSignificantDigits: 3 });

export function formatNumber(number: number): string {
  return format.format(number);
}
